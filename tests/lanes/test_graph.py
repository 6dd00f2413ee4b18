import random
from itertools import combinations

from django.urls import reverse

from lanes.models import Ticket
from lanes.views.layout import Layout, groups_of


def test_links_run_rightwards_and_nothing_overlaps_a_ticket():
    for seed in range(30):
        chance = random.Random(seed)
        links = chance.sample(list(combinations(range(1, 15), 2)), chance.randint(1, 25))
        groups = groups_of(links)
        assert sorted(link for group in groups for link in group) == sorted(links)
        layouts = [Layout(group) for group in groups]
        drawn = [stop.ticket for layout in layouts for stop in layout.tickets]
        assert sorted(drawn) == sorted({ticket for link in links for ticket in link})
        for layout in layouts:
            assert all(route[0].left < route[-1].left for route in layout.routes.values())
            for (one, y), (other, z) in combinations(layout.middles.items(), 2):
                assert one.column != other.column or abs(y - z) > (one.height + other.height) / 2
            assert all(0 < layout.top(stop) < layout.height for stop in layout.tickets)


def test_a_link_shows_what_became_of_its_blocker(shop, person):
    blockers = [shop.draft("") for _ in range(3)]
    shop.draft("", after=", ".join(map(str, blockers)))
    for blocker, state in zip(blockers, ["merged", "rejected", "draft"], strict=True):
        Ticket.objects.filter(pk=blocker.pk).update(state=state)
    page = person.get(reverse("graph")).text
    assert [page.count(f'<g class="edge {look}">') for look in ("met", "broken", "awaited")] == [
        1
    ] * 3
    assert "1 of 4 done" in page
