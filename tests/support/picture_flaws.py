"""These functions find what makes a picture of the flow hard to read."""

from itertools import combinations

from PySide6.QtCore import QLineF


def overlaps(scene):
    """Return the pairs of nodes, and of bands that are not nested, which cover one another."""
    nodes = [
        (one.title, other.title)
        for one, other in combinations(scene.nodes.values(), 2)
        if one.area.intersects(other.area)
    ]
    return nodes + [
        (one.band.title, other.band.title)
        for one, other in combinations(scene.bands, 2)
        if one.area.intersects(other.area) and not other.band.key.startswith(f"{one.band.key}/")
    ]


def edges_through_nodes(scene):
    return [
        (_name(edge), node.title)
        for edge, points in _lines(scene).items()
        for node in scene.nodes.values()
        if any(map(node.area.adjusted(1, 1, -1, -1).contains, points))
    ]


def covered_labels(scene):
    """Return the labels that touch a node, another label or another edge."""
    lines = _lines(scene)
    labels = {edge: edge.label_area.adjusted(1, 1, -1, -1) for edge in lines if edge.drawn.label}
    return [
        _name(edge)
        for edge, area in labels.items()
        if any(area.intersects(node.area) for node in scene.nodes.values())
        or any(area.intersects(its_area) for other, its_area in labels.items() if other is not edge)
        or any(any(map(area.contains, points)) for other, points in lines.items() if other is not edge)
    ]


def clipped_texts(scene):
    lines = (line for node in scene.nodes.values() for line in (*node.node.text.title, *node.node.text.detail))
    return [line for line in lines if line.endswith("\N{HORIZONTAL ELLIPSIS}")]


def crossings(scene):
    """Return the number of pairs of edges from different sources that cross."""
    lines = {
        edge: [QLineF(*ends) for ends in zip(points[::8], points[8::8], strict=False)]
        for edge, points in _lines(scene).items()
    }
    return sum(
        any(one.intersects(other)[0] == QLineF.BoundedIntersection for one in lines[first] for other in lines[second])
        for first, second in combinations(lines, 2)
        if first.source is not second.source
        and first.path.boundingRect().adjusted(0, -1, 0, 1).intersects(second.path.boundingRect().adjusted(0, -1, 0, 1))
    )


def _lines(scene):
    shown = (edge for edge in scene.edges if edge.is_visible)
    return {edge: [edge.path.pointAtPercent(step / 160) for step in range(161)] for edge in shown}


def _name(edge):
    return f"{edge.source.title} to {edge.target.title}"
