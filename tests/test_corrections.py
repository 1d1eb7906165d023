import pytest

from tests.helpers import EILEEN, HOPPER, cli, lines, who
from vidrec import VidrecError


def test_a_regular_stranger_is_named_in_one_step(app, comings):
    list(app.scan(comings))
    (group,) = lines(cli("strangers", "--json"))
    assert len(group["sightings"]) == 4
    cli("enroll", "Grace", "--sighting", group["id"])
    assert who(app.history()) == [EILEEN, "Grace"] * 4
    ids = [one.id for one in app.history()]
    assert [one.id for one in app.scan(comings, rescan=True)] == ids
    assert len(who(app.history(name="Grace"))) == 4
    assert not app.strangers()


def test_a_regular_stranger_is_ignored_in_one_step_until_that_is_undone(app, comings, both):
    list(app.scan(comings))
    cli("ignore", app.strangers()[0].best.id)
    assert [one.ignored for one in app.history()] == [False, True] * 4
    assert [one.ignored for one in app.scan(both)] == [False, True]
    cli("corrections", "--undo", cli("corrections").stdout.split()[2])
    assert not any(one.ignored for one in app.history())


def test_a_rejected_face_is_not_misnamed_again(app, both, comings):
    app.enroll(EILEEN, HOPPER, force=True)  # a mistake that gives Hopper the name
    wrong = list(app.scan(comings))[1]
    assert wrong.name == EILEEN
    assert cli("why", wrong.id).stdout.splitlines()[1].endswith("hopper.jpg")
    cli("reject", wrong.id)
    assert [one.name for one in app.history()] == [EILEEN, None] * 4
    assert [one.name for one in app.scan(comings, rescan=True)] == [EILEEN, None] * 4
    assert [one.name for one in app.scan(both)] == [EILEEN, None]


def test_removing_the_photo_that_a_match_rests_on_undoes_the_match(app):
    app.enroll(EILEEN, HOPPER, force=True)
    (wrong,) = app.scan(HOPPER)
    cli("photos", EILEEN, "--remove", app.why(wrong.id)[0].photo.id)
    assert (wrong.name, app.sighting(wrong.id).verdict) == (EILEEN, "stranger")


def test_a_person_keeps_their_last_photo(empty):
    empty.enroll("Grace", HOPPER)
    with pytest.raises(VidrecError, match="only photo"):
        empty.remove_photo(empty.photos("Grace")[0].id)
    assert len(empty.photos("Grace")) == 1


def test_a_sighting_named_by_mistake_can_be_named_again(app, both):
    _, stranger = app.scan(both)
    app.enroll_sighting("Garce", stranger.id)
    assert "looks like Garce" in app.enroll_sighting("Grace", stranger.id).refused
    app.enroll_sighting("Grace", stranger.id, force=True)
    assert who(app.history()) == [person.name for person in app.people()] == [EILEEN, "Grace"]


def test_rejecting_the_only_sighting_that_someone_was_enrolled_from(app, both):
    _, stranger = app.scan(both)
    app.enroll_sighting("Grace", stranger.id)
    app.reject(stranger.id)
    assert who(app.history()) == [EILEEN, "stranger"]
    assert len(app.people()) == 1


def test_a_second_rejection_keeps_the_first(app, both):
    _, sighting = app.scan(both)
    for name in ("Ann", "Bea"):
        app.enroll(name, HOPPER, force=True)
        assert app.reject(sighting.id) == name
    assert app.sighting(sighting.id).name is None
