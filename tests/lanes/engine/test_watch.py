import json
from threading import Event

from django.urls import reverse

from lanes.engine.watch import Watch
from lanes.models import Run


def test_the_board_and_the_transcript_name_a_file_from_the_repositorys_root(shop, person):
    run = Run.objects.create(
        project=shop.project, ticket=shop.draft(""), role="coder", agent="claude"
    )
    written = {"file_path": str(run.root / "work/shop/new.py"), "content": "x = 1\n"}
    call = {"type": "tool_use", "id": "1", "name": "Write", "input": written}
    message = {"id": "m", "content": [call], "usage": {"input_tokens": 1, "output_tokens": 1}}
    run.files.folder.mkdir()
    run.files.log("agent").write_text(json.dumps({"type": "assistant", "message": message}) + "\n")

    Watch(run).until_the_end(Event())
    assert Run.objects.get().last_step == "Edit shop/new.py"
    assert "<code>shop/new.py</code>" in person.get(reverse("transcript", args=[run.pk])).text
