"""The real settings on a throwaway home, so that no test or type check touches the user's."""

import os
import tempfile

_folder = tempfile.TemporaryDirectory(prefix="sentinel-")
os.environ["SENTINEL_HOME"] = _folder.name
# Only the tests of recall download its models.
os.environ["SENTINEL_MODELS"] = "off"

from sentinel_web.settings import *  # noqa: E402, F403
