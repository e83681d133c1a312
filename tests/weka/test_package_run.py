"""`weka-ppdm weka run`, with nothing installed in WEKA's folder."""

import shutil

import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, assert_refused, assert_same_table, run_cli


def run(*arguments, **options):
    return run_cli("weka", "run", *arguments, **options)


@pytest.mark.slow
def test_no_digit_is_lost(tmp_path):
    output = tmp_path / "my release.arff"
    result = run(".GuardedRD", "-clusters", 3, "-seed", 5, "-c", "last", "-i", IRIS, "-o", output)
    assert result.returncode == 0, result.stderr
    assert "Privacy model" in result.stderr
    expected = ppdm.GuardedRD(clusters=3, seed=5).protect(ppdm.read(IRIS)).table
    assert_same_table(ppdm.read(output), expected)
    assert list(tmp_path.iterdir()) == [output]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "rows"),
    [([], [1.2345678901234567e-30, 0.126]), (["-decimal", 2], [0, 0.13])],
)
def test_pipes_and_decimals(options, rows):
    text = "@relation r\n@attribute größe numeric\n@data\n1.2345678901234567e-30\n0.126\n"
    header, _, data = run(".AllFilter", *options, input=text).stdout.partition("@data")
    assert "größe" in header
    assert list(map(float, data.split())) == rows


@pytest.mark.slow
def test_batch_mode_writes_both_files(tmp_path):
    train, test = tmp_path / "train.arff", tmp_path / "test.arff"
    result = run(
        ".AdditiveNoise", "-b", "-i", IRIS, "-o", train, "-r", IRIS, "-s", test, "-train-only"
    )
    assert result.returncode == 0, result.stderr
    assert len(ppdm.read(train)) == 150
    assert_same_table(ppdm.read(test), ppdm.read(IRIS))


@pytest.mark.slow
def test_nested_options_arrive_untouched():
    noise = "weka.filters.unsupervised.attribute.AdditiveNoise -variance 0.01"
    nested = ["-W", "weka.classifiers.trees.J48", "--", "-M", 75]
    result = run(".FilteredClassifier", "-t", IRIS, "-no-cv", "-F", noise, *nested)
    assert result.returncode == 0, result.stderr
    assert "-variance 0.01" in result.stdout
    assert "-M 75" in result.stdout


@pytest.mark.slow
def test_help_is_the_schemes_own():
    result = run(".GuardedRD", "-h")
    assert result.returncode == 0
    assert "-clusters" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "words", "code"),
    [
        ([".GuardedRD", "-i", IRIS, "-clusters", 999], ["999 clusters"], 1),
        ([".GuardedRD", "-i", IRIS, "-clusters", "x"], ["whole number", "-h"], 2),
        ([".GuardedRD", "-i", IRIS, "-clusters", 3, "-bogus"], ["-bogus"], 2),
        ([".GuardedRD", "-i", "absent.arff"], ["absent.arff"], 1),
        ([".GaurdedRD", "-i", IRIS], ["Did you mean 'GuardedRD'"], 2),
        ([".FilteredClassifier", "-t", IRIS, "-F", ".Microaggregate"], ["'Microaggregation'"], 2),
        ([".J48", "-t", "absent.arff"], ["absent.arff"], 2),
        ([".ArffSaver", "-i", "absent.arff"], ["No source"], 2),
    ],
)
def test_a_failure_is_one_line_and_leaves_no_file(tmp_path, arguments, words, code):
    result = run(*arguments, "-o", "out.arff", cwd=tmp_path)
    assert_refused(result, *words, code=code)
    assert ".java:" not in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_broken_row_does_not_cut_the_release_short(tmp_path):
    broken, output = tmp_path / "broken.arff", tmp_path / "out.arff"
    broken.write_text(IRIS.read_text("utf-8") + "1,2,oops,4,setosa\n1,2,3,4,setosa\n", "utf-8")
    output.write_text("an earlier release")
    assert_refused(run(".AdditiveNoise", "-i", broken, "-o", output), "oops")
    assert output.read_text() == "an earlier release"


def test_the_input_is_never_written_over(tmp_path):
    only_copy = tmp_path / "iris.arff"
    shutil.copy(IRIS, only_copy)
    assert_refused(run(".AdditiveNoise", "-i", only_copy, "-o", only_copy), "already used", code=2)
    assert only_copy.read_bytes() == IRIS.read_bytes()
