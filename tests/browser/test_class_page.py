"""The page's view of a model's scores."""

import pytest

from tests.commands.model_rig import BIRDS, calls
from tests.commands.monitor_rig import Script


@pytest.fixture
def node(context, endpoint, monitor):
    made = Script(context, endpoint, birds=BIRDS)
    made.status(models={"birds": {"load": 0.9, "skipped_s": 0, "failed_steps": 0}})
    return made


@pytest.mark.parametrize("width, height", [(1280, 720), (390, 844)], ids=["wide", "narrow"])
def test_the_best_of_thousands_of_classes_are_shown_by_name(monitor, node, page, width, height):
    page.open(monitor.url, width, height)
    page.await_text("#about", "the best 8 of 6500 classes")
    page.await_text("#facts", "Load of birds90.0%")
    node.await_view("birds")
    node.send("birds", calls()[:1])
    page.await_text("#headline", "<b>6400 scores 0.90")
    names = "return [...document.querySelectorAll('#panels .name')].map((name) => name.textContent)"
    place = page.run(names).index("<b>6400")
    node.send("birds", calls()[1:])
    page.await_text("#headline", "<b>17 scores 0.80")
    page.keep_picture(f"classes-{width}")
    assert len(page.run(names)) == 8 and page.run(names)[place] == "<b>6400"
    assert page.text(f"#panels .meter:nth-child({place + 1}) .value") == "≤ 0.10"
    assert page.fits()
    assert page.run("return document.querySelectorAll('#stage *').length") < 100
