# Python's builtins, where Starlark's are missing or differ. A rule sees hy_name as name.
# Loops here, unlike those of a builtin, stop at the time limit.

def _iterable(x):
    return x.codepoints() if type(x) == "string" else x

def _items(x):
    return _check_size(_iterable(x))

def _indexable(x):
    return list(x.codepoints()) if type(x) == "string" else x

def _pairs(flat):
    return dict(zip(flat[::2], flat[1::2]))

def _lookup(key, collection, *default):
    return collection.get(key, *default) if default else collection[key]

def _first(found):
    return found[0] if found else fail("next found nothing, and has no default")

def _add_in_place(x, *rest):
    if type(x) != "list":
        return _add(x, *rest)
    for more in rest:
        x.extend(_items(more))
    return _check_size(x)

def hy_get(collection, *keys):
    for key in keys:
        collection = _indexable(collection)[key]
    return collection

def hy_cut(x, *bounds):
    if len(bounds) > 3:
        fail("cut takes at most a start, an end and a step")
    start, end, step = (None, bounds[0], None) if len(bounds) == 1 else (bounds + (None, None, None))[:3]
    part = _indexable(x)[start:end:step]
    return "".join(part) if type(x) == "string" else part

def hy_len(x):
    return x.count("") - 1 if type(x) == "string" else len(x)

def hy_list(x = ()):
    return list(_items(x))

def hy_tuple(x = ()):
    return tuple(_items(x))

def hy_set(x = ()):
    return set(_items(x))

def hy_any(x):
    for item in _iterable(x):
        if item:
            return True
    return False

def hy_all(x):
    for item in _iterable(x):
        if not item:
            return False
    return True

def hy_sum(x, start = 0):
    for item in _iterable(x):
        start = _add(start, item)
    return start

def _extreme(pick, args, key, options):
    if [name for name in options if name != "default"]:
        fail("min and max take only the keywords :key and :default")
    items = hy_list(args[0]) if len(args) == 1 else args
    if not items and options:
        return options["default"]
    return pick(items, key = key) if key else pick(items)

def hy_min(*args, key = None, **options):
    return _extreme(min, args, key, options)

def hy_max(*args, key = None, **options):
    return _extreme(max, args, key, options)

def hy_sorted(x, *, key = None, reverse = False):
    return sorted(_items(x), key = key or (lambda item: item), reverse = bool(reverse))

def hy_reversed(x):
    return reversed(_items(x))

def hy_enumerate(x, start = 0):
    return enumerate(_items(x), start)

def hy_zip(*all):
    return zip(*[_items(x) for x in all])

def hy_map(function, *all):
    return [function(*args) for args in hy_zip(*all)]

def hy_filter(function, x):
    return [item for item in _iterable(x) if (function or bool)(item)]

def hy_round(x, ndigits = None):
    scale = 1 if ndigits == None else float("1e%d" % ndigits)
    whole, part = int(x * scale // 1), x * scale % 1
    if part > 0.5 or part == 0.5 and whole % 2:
        whole += 1
    if ndigits == None:
        return whole
    return int(whole / scale) if type(x) == "int" and ndigits < 0 else x if type(x) == "int" else whole / scale

_types = {
    _str: ["string"],
    _int: ["int", "bool"],
    _float: ["float"],
    bool: ["bool"],
    dict: ["dict", "object"],
    hy_list: ["list"],
    hy_tuple: ["tuple"],
    hy_set: ["set"],
}

def hy_isinstance(x, kinds):
    return any([type(x) in _types[kind] for kind in (kinds if type(kinds) == "tuple" else [kinds])])

# A method is given its receiver, and returns the function to call.

def _refill(x, items):
    x.clear()
    x.extend(items)

def _method_sort(x):
    return lambda **options: _refill(x, hy_sorted(x, **options))

def _method_reverse(x):
    return lambda: _refill(x, reversed(x))

def _method_count(x):
    return x.count if type(x) == "string" else lambda wanted: len([item for item in x if item == wanted])

def _method_copy(x):
    return lambda: {"list": list, "set": set}.get(type(x), dict)(x)

def _method_join(x):
    return lambda items: x.join(_items(items))

def _method_splitlines(x):
    return lambda keepends = False: _split_lines(x, keepends)

def _method_isdisjoint(x):
    return lambda other: not x.intersection(_items(other))
