"""The product's settings, with one more route to compare against."""

from config.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.serving.urls"
