from tests.ledger.support import sentinel


def test_a_ticket_at_the_gate_says_whether_it_can_be_merged(shop, engine, capsys):
    shop.set(test_command="true")
    shop.wait(shop.branch("inside", {"a.txt": "1"}))
    shop.wait(shop.branch("outside", {"b.txt": "1"}, touch="docs/"))
    inside, outside = sentinel(capsys, "status")[1].splitlines()[1:3]
    assert inside.endswith("Ready to merge.") and outside.endswith("Failed: Scope.")
