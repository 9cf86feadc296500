"""Django's admin, as `startproject` sets it up, on a free port of loopback.

Usage: django_admin.py FOLDER USERNAME PASSWORD

It prints its origin, then answers each line of SQL on standard input with a line of JSON rows. It ends with that
input, and so cannot outlive the program that started it.
"""

import json
import secrets
import sqlite3
import sys
from threading import Thread

import django
from django.conf import settings
from django.contrib import admin
from django.contrib.auth import get_user_model
from django.contrib.auth.hashers import check_password
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from django.urls import URLResolver, path

APPS = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
CONTEXT_PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
PASSWORD_VALIDATORS = ["UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword"]

urlpatterns: list[URLResolver] = []


def set_up(database: str) -> None:
    settings.configure(
        ALLOWED_HOSTS=["127.0.0.1"],
        AUTH_PASSWORD_VALIDATORS=[
            {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in PASSWORD_VALIDATORS
        ],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database}},
        INSTALLED_APPS=[f"django.contrib.{app}" for app in APPS],
        LOGGING_CONFIG=None,
        MIDDLEWARE=MIDDLEWARE,
        ROOT_URLCONF=__name__,
        SECRET_KEY=secrets.token_hex(),
        STATIC_URL="static/",
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": CONTEXT_PROCESSORS},
            }
        ],
        TIME_ZONE="UTC",
    )
    django.setup()
    urlpatterns.append(path("admin/", admin.site.urls))
    call_command("migrate", verbosity=0)


def serve() -> str:
    server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
    server.set_app(StaticFilesHandler(get_wsgi_application()))
    Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def answer_queries(database: str) -> None:
    connection = sqlite3.connect(database, isolation_level=None)
    connection.create_function("check_password", 2, check_password)
    for query in sys.stdin:
        print(json.dumps(connection.execute(query).fetchall()), flush=True)


def main(folder: str, username: str, password: str) -> None:
    database = f"{folder}/db.sqlite3"
    set_up(database)
    get_user_model().objects.create_superuser(username, password=password)
    print(serve(), flush=True)
    answer_queries(database)


if __name__ == "__main__":
    main(*sys.argv[1:])
