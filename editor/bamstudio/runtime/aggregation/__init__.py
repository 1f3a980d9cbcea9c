"""KPIs and cubes, kept up to date by looking only at the instances that have changed."""
