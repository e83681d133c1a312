#!/usr/bin/env bash
# Runs the core tests in a Windows Python under Wine:  scripts/windows.sh FOLDER [PYTEST ARGUMENTS]
# The first run sets both up in FOLDER. docs/windows.md says what it needs.
set -euo pipefail
folder=$(realpath -m "${1:?Name a folder for Wine and Python.}")
shift
cd "$(dirname "$0")/.."

for program in wine x86_64-w64-mingw32-ld micromamba python3; do
    command -v $program >/dev/null || { echo "$program is missing: see docs/windows.md." >&2; exit 1; }
done

export WINEPREFIX=$folder/prefix WINEDEBUG=-all
# Microsoft's C runtime, which comes with Python, has functions that Wine's lacks.
export WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml='
unset JAVA_HOME PYTHONDONTWRITEBYTECODE PYTHONIOENCODING PYTHONUTF8 DISPLAY
# Users' folders have spaces and accents, so this Python's has too.
python="$folder/Python de Zoë"

set_up_wine() {
    winecfg -v win10
    # A plain folder that Wine shows as a network share.
    mkdir -p "$WINEPREFIX/dosdevices/unc/server/share"
    # Wheels built from Rust import this library, which Wine 8 lacks.
    local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' \
        >"$folder/forward.def"
    [[ -e $library ]] || x86_64-w64-mingw32-ld --shared -e 0 -o "$library" "$folder/forward.def"
}

set_up_python() {
    rm -rf "$python" "$folder/python" "$folder/wheels"
    micromamba create -q -y --platform win-64 -p "$folder/python" -c conda-forge python=3.11
    mv "$folder/python" "$python"
    # All but this project are pure Python, and are published without a wheel.
    python3 -m pip wheel -q --no-deps -w "$folder/wheels" . \
        python-weka-wrapper3 configurable_objects simple_data_flow simple_range liac-arff
    # pip judges markers by this system, so the last line names what only Windows needs.
    python3 -m pip install -q --no-warn-conflicts --no-compile --platform win_amd64 --python-version 3.11 \
        --only-binary=:all: --find-links "$folder/wheels" --target "$python/Lib/site-packages" \
        "$folder"/wheels/weka_ppdm-*.whl hypothesis liac-arff pandas pyarrow pytest pytest-xdist \
        colorama pywin32 tzdata
}

mkdir -p "$folder"
if ! cmp -s pyproject.toml "$folder/installed.toml"; then
    set_up_wine
    set_up_python
    cp pyproject.toml "$folder/installed.toml"
fi

# test_readers.py is about POSIX modes. WEKA's CSVLoader makes Java call a function that Wine 8 lacks.
(($#)) || set -- tests/test_windows.py tests/formats tests/privacy/test_ledger.py \
    tests/workflows/plans tests/worker --ignore tests/formats/test_readers.py -k "not csvloader_loads"
# Wine's desktop starts first. Started by Java, it would keep Java's pipes open for ever.
run_pytest='import pytest, sys, win32gui; win32gui.GetDesktopWindow(); sys.exit(pytest.main())'
# The checkout comes before the installed copy. Under Wine, Python takes pipes but not files.
WEKA_PPDM_SHARE='\\server\share' \
    PYTHONPATH="Z:$PWD" WINEPATH="Z:$python/Library/bin" LC_ALL=C.UTF-8 \
    wine "$python/python.exe" -c "$run_pytest" -q --slow -p no:cacheprovider "$@" < <(:) 2>&1 | cat
