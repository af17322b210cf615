import os
import sys

from django.core.wsgi import get_wsgi_application
from django.db import connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evenhand.settings")
application = get_wsgi_application()

if connection.vendor == "sqlite":
    # REST framework imports PostgreSQL's driver whenever it can, which would cost 9 MB for nothing.
    sys.modules.setdefault("psycopg", None)  # type: ignore[arg-type]
