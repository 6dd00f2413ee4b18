from django.urls import path

from memory import views

urlpatterns = [
    path("memory", views.note_list, name="memory"),
    path("memory/new", views.write, name="new-note"),
    path("memory/models", views.retry_models, name="retry-models"),
    path("memory/N-<int:number>", views.note, name="note"),
    path("memory/N-<int:number>/supersede", views.write, name="supersede-note"),
    path("memory/N-<int:number>/confirm", views.confirm, name="confirm-note"),
    path("memory/N-<int:number>/withdraw", views.withdraw, name="withdraw-note"),
]
