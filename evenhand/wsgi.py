import os
import sys
from importlib import import_module
from typing import Any

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evenhand.settings")
_site = get_wsgi_application()
# A request gives the interpreter up hundreds of times. Beside a slow one, it would wait 5 ms to get it back.
sys.setswitchinterval(0.001)


def application(environ: dict[str, Any], start_response: Any) -> Any:
    return _site(environ | {"evenhand.apart": True}, start_response)


# REST framework imports these whenever it can, for features that Evenhand does not use.
unused = {"requests", "pygments", "psycopg"} - sys.modules.keys()
sys.modules.update(dict.fromkeys(unused))  # type: ignore[arg-type]
import_module("rest_framework.compat")
for name in unused:
    del sys.modules[name]
