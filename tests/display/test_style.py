import matplotlib
import numpy as np

from vclab.display.players import players
from vclab.display.style import STYLE, Picture, new_figure


def drawing():
    figure, (left, right) = new_figure(1, 2)
    left.semilogy(np.arange(1, 9).reshape(4, 2), label=["a", "b"])
    left.set(title="Lines", xlabel="x", ylabel="y")
    left.annotate("here", (1, 3))
    left.twinx().set_ylabel("twin")
    left.legend()
    figure.colorbar(right.imshow(np.eye(3)), label="level")
    right.set_xticks([0, 1], ["one", "two"])
    figure.suptitle("Both")
    return Picture.of(figure, "").png


def test_figures_are_in_the_courses_style_and_leave_the_users_own_alone(speech):
    with matplotlib.rc_context({"font.size": 20, "image.cmap": "gray"}):
        before = matplotlib.rcParams.copy()
        players({"speech": speech}, pictures=True)
        ours = drawing()
        assert all(matplotlib.rcParams[name] == before[name] for name in STYLE)
    with matplotlib.rc_context(STYLE):
        assert ours == drawing()
