from django.db import models


class Delivery(models.Model):
    """The webhook's attempts to tell of one thing that waits. The row goes when the wait does."""

    key = models.TextField(primary_key=True)
    tries = models.PositiveIntegerField(default=0)
    is_over = models.BooleanField(default=False)
    problem = models.TextField(default="")

    def __str__(self) -> str:
        return self.key
