"""Points of the viewport, as complex numbers."""


def middle_of(box):
    return complex(box.x + box.width / 2, box.y + box.height / 2)


def position_in(box, point):
    """The point as surehand takes it: counted from the box's corner."""
    return {"x": point.real - box.x, "y": point.imag - box.y}
