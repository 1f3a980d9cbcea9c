"""This package keeps KPIs and cubes up to date by looking only at the instances that have changed."""
