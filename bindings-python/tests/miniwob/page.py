"""All that a policy may do. It has no way to a script, a selector or the markup."""

from .notation import Element, Snapshot
from .picture import Picture


def as_target(target):
    """Always an object, since surehand would take a string that begins with `css=` for a selector."""
    if isinstance(target, Element):
        return {"ref": target.ref}
    if isinstance(target, str):
        return {"text": target}
    if isinstance(target, complex):
        return {"x": target.real, "y": target.imag}
    raise TypeError(f"a target is an element of a snapshot, words on the page or a point, and not {target!r}")


class Page:
    def __init__(self, call, sentence):
        self._call = call
        self.sentence = sentence

    def look(self):
        """The snapshot, without the line that sets the task."""
        lines = self._call("snapshot").data.text.splitlines()
        return Snapshot(line for line in lines if line != self.sentence)

    def whole_value(self, target):
        return self._call("describe", target=as_target(target)).data.value

    def is_text_area(self, target):
        """A person tells it from a field of one line by the grip in its corner."""
        return self._call("describe", target=as_target(target)).data.tag == "textarea"

    def bounds(self, target, *, nth=None):
        """`nth` says which one, where the page shows the same words several times."""
        which = {} if nth is None else {"exact": True, "nth": nth}
        return self._call("describe", target=as_target(target) | which).data.bounds

    def text(self, target):
        return self._call("text", target=as_target(target)).data.text

    def picture(self, target=None):
        """A screenshot of one element, or else of the task."""
        return Picture(self._call("screenshot", target=target and as_target(target)).data)

    def click(self, target, *, count=None):
        self._call("click", target=as_target(target), count=count)

    def click_without_feedback(self, target):
        """For a control that shows, sends and stores nothing. Its verdict must be `no_effect`."""
        self._call("click", target=as_target(target), is_silent=True)

    def hover(self, target):
        self._call("hover", target=as_target(target))

    def point_at(self, target):
        self._call("mouse_move", target=as_target(target))

    def check(self, target):
        self._call("check", target=as_target(target))

    def fill(self, target, text):
        self._call("fill", target=as_target(target), text=str(text))

    def type_text(self, target, text):
        self._call("type_text", target=as_target(target), text=text)

    def select(self, target, option, *, several_may_fit=False):
        """Gives the outcome, which is true if the option was taken."""
        return self._call("select", target=as_target(target), option=option, several_may_fit=several_may_fit)

    def press(self, keys, target=None):
        self._call("press", keys=keys, target=target and as_target(target))

    def scroll(self, target, direction, pixels):
        self._call("scroll", target=as_target(target), direction=direction, pixels=pixels)

    def drag(self, target, to, *, position=None, to_position=None):
        self._call("drag", target=as_target(target), to=as_target(to), position=position, to_position=to_position)

    def draw(self, points):
        """Holds the button down from the first point to the last."""
        start, *rest = points
        self._call("mouse_down", target=as_target(start))
        for point in rest:
            self.point_at(point)
        self._call("mouse_up")

    def submit(self):
        self.click(self.look().first("button", "Submit"))
