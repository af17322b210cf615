"""Long work. Its state is in the database, and a Celery message holds only its id."""
