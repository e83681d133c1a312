from tests.weka.plain_weka import installed  # noqa: F401
