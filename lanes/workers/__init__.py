"""Check runs on other machines. Celery and Redis are imported only once a broker is set."""
