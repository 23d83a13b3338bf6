"""Installs the top-level spiders/ and pipelines/ inside the package, so no generic name lands in site-packages."""

from setuptools import find_packages, setup

NESTED = {f"shopbot_scrapy.{folder}": folder for folder in ("spiders", "pipelines")}

setup(packages=[*find_packages(include=["shopbot_scrapy*"]), *NESTED], package_dir=NESTED)
