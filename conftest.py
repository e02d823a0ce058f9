import os

# Whether a progress bar appears depends on the machine's speed, so nbval must not see one.
os.environ["TQDM_DISABLE"] = "1"

SLOW_FOLDERS = ["notebooks", "tests/browser", "docs/systems"]


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="no notebooks, browser or slow tests")


def pytest_ignore_collect(collection_path, config):
    folders = [config.rootpath / folder for folder in SLOW_FOLDERS]
    if config.getoption("quick") and any(map(collection_path.is_relative_to, folders)):
        return True
    return None


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
