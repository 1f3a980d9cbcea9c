"""This package plans what each gesture on the monitoring flow does to the model."""
