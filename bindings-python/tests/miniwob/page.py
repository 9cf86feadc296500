"""All that a policy may do. It has no way to a script, a selector or the markup."""

from .notation import Element, Snapshot


def as_target(target):
    """Always an object, since surehand would take a string that begins with `css=` for a selector."""
    if isinstance(target, Element):
        return {"ref": target.ref}
    if isinstance(target, str):
        return {"text": target}
    raise TypeError(f"a target is an element of a snapshot, or words on the page, and not {target!r}")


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

    def bounds(self, target):
        return self._call("describe", target=as_target(target)).data.bounds

    def click(self, target, *, count=None):
        self._call("click", target=as_target(target), count=count)

    def click_without_feedback(self, target):
        """For a control that shows, sends and stores nothing. Its verdict must be `no_effect`."""
        self._call("click", target=as_target(target), is_silent=True)

    def hover(self, target):
        self._call("hover", target=as_target(target))

    def check(self, target):
        self._call("check", target=as_target(target))

    def fill(self, target, text):
        self._call("fill", target=as_target(target), text=str(text))

    def type_text(self, target, text):
        self._call("type_text", target=as_target(target), text=text)

    def select(self, target, option):
        """Gives the outcome, which is true if the option was taken."""
        return self._call("select", target=as_target(target), option=option)

    def press(self, keys, target=None):
        self._call("press", keys=keys, target=target and as_target(target))

    def scroll(self, target, direction, pixels):
        self._call("scroll", target=as_target(target), direction=direction, pixels=pixels)

    def drag(self, target, to, *, to_position=None):
        self._call("drag", target=as_target(target), to=as_target(to), to_position=to_position)

    def submit(self):
        self.click(self.look().first("button", "Submit"))
