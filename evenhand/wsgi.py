import os
import sys

from django.core.wsgi import get_wsgi_application
from django.db import connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evenhand.settings")
application = get_wsgi_application()
# A request gives the interpreter up hundreds of times. Beside an import, it would wait 5 ms to get it back.
sys.setswitchinterval(0.0001)

if connection.vendor == "sqlite":
    # REST framework imports PostgreSQL's driver whenever it can, which would cost 9 MB for nothing.
    sys.modules.setdefault("psycopg", None)  # type: ignore[arg-type]
