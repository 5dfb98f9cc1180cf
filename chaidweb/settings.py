"""Django's and Celery's settings. docs/deployment.md lists the environment variables."""

import hashlib
import os
from datetime import timedelta

from chaidweb import assets, environment
from trees.sources.limits import MAX_BYTES

HOME = environment.home_folder()
_TEAM_DATABASE = environment.database()
SECRET_KEY = environment.team_secret_key() if _TEAM_DATABASE else environment.secret_key(HOME)
DEBUG = environment.flag("CHAIDWEB_DEBUG")
# Health checks come by loopback.
ALLOWED_HOSTS = ["127.0.0.1", *environment.words("CHAIDWEB_ALLOWED_HOSTS", "localhost")]
DEFAULT_EXCEPTION_REPORTER_FILTER = "chaidweb.error_reports.AlwaysSafeFilter"

HTTPS = environment.flag("CHAIDWEB_HTTPS")  # a proxy in front ends TLS
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_HSTS_INCLUDE_SUBDOMAINS = HTTPS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
SECURE_REDIRECT_EXEMPT = ["^health/$"]
SILENCED_SYSTEM_CHECKS = ["security.W021"]  # joining browsers' preload list is up to the domain's owner

INSTALLED_APPS = [
    "chaidweb",
    "trees",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "chaidweb.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "chaidweb.refusals.RefusalMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "chaidweb.urls"
WSGI_APPLICATION = "chaidweb.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [assets.ROOT / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

DATABASES = {
    "default": _TEAM_DATABASE
    or {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "database" / "chaidweb.sqlite3",
        "CONN_MAX_AGE": 600,
        "OPTIONS": {
            # Readers never wait, and a writer queues for the lock rather than fail on upgrading to it.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
_VALIDATION = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_VALIDATION}.UserAttributeSimilarityValidator"},
    {"NAME": f"{_VALIDATION}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_VALIDATION}.CommonPasswordValidator"},
    {"NAME": f"{_VALIDATION}.NumericPasswordValidator"},
]
# By account and address together, briefly, and never prolonged, so that nobody can keep another out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
SIGN_IN_LINK = environment.flag("CHAIDWEB_SIGN_IN_LINK") or not _TEAM_DATABASE
SESAME_MAX_AGE = 600
SESAME_ONE_TIME = True
SESAME_TOKEN_NAME = "token"
# Browsers share cookies among a host's ports, so each installation needs names of its own.
_INSTALLATION = hashlib.sha256(f"cookies {SECRET_KEY}".encode()).hexdigest()[:8]
SESSION_COOKIE_NAME = f"chaidweb-session-{_INSTALLATION}"
CSRF_COOKIE_NAME = f"chaidweb-csrf-{_INSTALLATION}"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

MEDIA_ROOT = HOME / "files"
FILE_UPLOAD_TEMP_DIR = HOME / "incoming"  # beside MEDIA_ROOT, so that keeping an upload is a rename
MAX_UPLOAD_BYTES = min(
    environment.positive_integer("CHAIDWEB_MAX_UPLOAD_MB", MAX_BYTES >> 20) << 20, MAX_BYTES
)
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000  # the run form has a box for each column

STATIC_URL = "/static/"
STATIC_ROOT = HOME / "static"
STATICFILES_DIRS = [assets.ROOT / "static", ("plotly", assets.PLOTLY)]
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "chaidweb.assets.Storage"},
}
WHITENOISE_KEEP_ONLY_HASHED_FILES = True

LEASE_SECONDS = environment.positive_integer("CHAIDWEB_LEASE_SECONDS", 30)
HEARTBEAT_SECONDS = min(1, LEASE_SECONDS / 10)
JOB_SECONDS = environment.positive_integer("CHAIDWEB_JOB_SECONDS", 6 * 3600)
_MACHINE_MB = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
JOB_MEMORY_MB = environment.positive_integer("CHAIDWEB_JOB_MEMORY_MB", _MACHINE_MB * 3 // 4)

CELERY_BROKER_URL = environment.broker_url() or "memory://localhost/"
CELERY_WORKER_CONCURRENCY = environment.positive_integer("CHAIDWEB_WORKERS", 2)
CELERY_WORKER_POOL_START_METHOD = "spawn"  # threads, the engine's among them, do not survive a fork
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False  # a supervisor revokes its own worker's tasks
CELERY_WORKER_LOST_WAIT = 0.1  # for a result, from a process that has died
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 120  # importing the engine is slow on a busy machine
CELERY_TASK_IGNORE_RESULT = True
CELERY_DB_REUSE_MAX = 1000  # or each task would connect to the database afresh
CELERY_TASK_ACKS_LATE = CELERY_TASK_REJECT_ON_WORKER_LOST = True  # a lost process's task is delivered again
CELERY_TASK_TIME_LIMIT = JOB_SECONDS + HEARTBEAT_SECONDS  # by when the supervisor has recorded the reason
# No limit to unacknowledged tasks: one whose acknowledgement Redis missed would count for ever.
CELERY_WORKER_PREFETCH_MULTIPLIER = 0
if CELERY_BROKER_URL.startswith("memory:"):
    CELERY_BROKER_TRANSPORT_OPTIONS = {"polling_interval": 0.02}  # by default, a second
else:
    CELERY_WORKER_DISABLE_PREFETCH = True  # a busy worker leaves the tasks to the idle ones
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 5, "socket_timeout": 30}
    CELERY_BROKER_CONNECTION_MAX_RETRIES = None
    CELERY_WORKER_ENABLE_PREFETCH_COUNT_REDUCTION = False
    CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
