-- Each project has a file of its own.
CREATE VIEW latest_metrics AS SELECT name, value, updated_at FROM metric_values;
