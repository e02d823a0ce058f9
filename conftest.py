import os

# Whether a progress bar appears depends on the machine's speed, so nbval must not see one.
os.environ["TQDM_DISABLE"] = "1"


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="no notebooks, browser or slow tests")


def pytest_collection_modifyitems(config, items):
    def is_slow(item):
        outside = item.path.suffix == ".ipynb" or item.path.parent.name == "browser"
        return outside or item.get_closest_marker("slow")

    if config.getoption("quick"):
        items[:] = [item for item in items if not is_slow(item)]
