"""Models in production: counts, feedback, alerts, the audits that they trigger, and notices."""
