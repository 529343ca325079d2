# Python's built-in functions and modules, as far as scripts that configure a domain use them. This is evaluated like a
# script, so unknown values need no care here. What a class in here lacks is unknown, not an error.

class object:
    def __init__(self, *values): pass

class BaseException(object):
    args = ()
    def __init__(self, *values): self.args = values
    def __str__(self): return ' '.join([str(value) for value in self.args])
    def __getitem__(self, index): return self.args[index]
    getMessage = toString = __str__
class SystemExit(BaseException): pass
class KeyboardInterrupt(BaseException): pass
class Exception(BaseException): pass
StandardError = Throwable = Exception
class LookupError(Exception): pass
class KeyError(LookupError): pass
class IndexError(LookupError): pass
class AssertionError(Exception): pass
class AttributeError(Exception): pass
class ImportError(Exception): pass
class IOError(Exception): pass
class NameError(Exception): pass
class RuntimeError(Exception): pass
class SyntaxError(Exception): pass
class TypeError(Exception): pass
class ValueError(Exception): pass
class ZeroDivisionError(Exception): pass

long = int
unicode = basestring = str
xrange = range
iter = list
quit = exit
__file__ = _outside('where the script lies')

def _nothing(*values, **named): pass
def _same(value, *values, **named): return value
def raw_input(*prompt): return _outside('what is typed at a prompt')
input = raw_input
def vars(owner=None):
    if owner is None: return _main()
    return owner.__dict__
def hasattr(owner, name): return getattr(owner, name, _nothing) is not _nothing
def apply(function, values=(), named={}): return function(*values, **named)
def abs(number): return max(number, -number)
def cmp(one, other): return (one > other) - (one < other)
def reversed(items): return list(items)[::-1]
def enumerate(items, start=0): return zip(range(start, start + len(list(items))), items)
def zip(*lists):
    lists = [list(items) for items in lists]
    return [tuple([items[at] for items in lists]) for at in range(min([len(items) for items in lists]))]
def map(function, *lists): return [function(*values) for values in zip(*lists)]
def filter(function, items): return [item for item in items if (function or _same)(item)]
def any(items): return len([1 for item in items if item]) > 0
def all(items): return not any([not item for item in items])
def sum(items, total=0):
    for item in items: total = total + item
    return total
def reduce(function, items, *start):
    items = list(start) + list(items)
    result = items[0]
    for item in items[1:]: result = function(result, item)
    return result
def min(*items, **named): return sorted(items[0] if len(items) == 1 else items, **named)[0]
def max(*items, **named): return sorted(items[0] if len(items) == 1 else items, reverse=True, **named)[0]

def sorted(items, cmp=None, key=None, reverse=False):
    def before(one, other):
        if key: one, other = key(one), key(other)
        if reverse: one, other = other, one
        if cmp: return cmp(one, other) < 0
        return one < other
    result = []
    for item in items:
        low, high = 0, len(result)
        while low < high:
            middle = (low + high) / 2
            if before(item, result[middle]): high = middle
            else: low = middle + 1
        result[low:low] = [item]
    return result

class _Parent(object): pass
class super:
    def _make(base, owner):
        parent = _Parent()
        for found in reversed(base.__mro__[1:]):
            for name, value in found.__dict__.items():
                if name not in ('__mro__', '__name__', '_is_partial'): parent.__dict__[name] = _bound(value, owner)
        return parent
def _bound(function, owner): return lambda *values, **named: function(owner, *values, **named)

def _dict(_items=(), **named):
    result = {}
    result.update(_items)
    result.update(named)
    return result
def _equal_dicts(one, other): return len(one) == len(other) and all([key in other and one[key] == other[key] for key in one])

# The methods of the built-in types. Java's names are here too, since its lists and maps are these.
class _Number:
    intValue = longValue = booleanValue = _same
    def toString(self): return str(self)

class _Text:
    encode = decode = toString = getName = _same
    def startswith(self, start):
        if isinstance(start, tuple): return any([self.startswith(one) for one in start])
        return self[:len(start)] == start
    def endswith(self, end):
        if isinstance(end, tuple): return any([self.endswith(one) for one in end])
        return len(end) <= len(self) and self[len(self) - len(end):] == end
    def index(self, *where): return _found(self.find(*where))
    def rindex(self, *where): return _found(self.rfind(*where))
    def count(self, part): return len(self.split(part)) - 1
    def splitlines(self, keepends=False):
        lines = self.split('\n')
        return [line + '\n' * int(keepends) for line in lines[:-1]] + [line for line in lines[-1:] if line]
    def rsplit(self, separator=None, most=-1):
        return [part[::-1] for part in self[::-1].split(separator and separator[::-1], most)][::-1]
    def partition(self, separator):
        parts = self.split(separator, 1)
        return (parts[0], separator * (len(parts) - 1), ''.join(parts[1:]))
    def capitalize(self): return self[:1].upper() + self[1:].lower()
    def title(self): return _module_re.sub('[A-Za-z]+', lambda word: word.group().capitalize(), self)
    def zfill(self, width): return self.rjust(width, '0')
    def rjust(self, width, fill=' '): return fill * (width - len(self)) + self
    def ljust(self, width, fill=' '): return self + fill * (width - len(self))
    def isspace(self): return self != '' and self.strip() == ''
    def isalnum(self): return self != '' and all([letter.isalpha() or letter.isdigit() for letter in self])
    def trim(self): return self.strip()
    def length(self): return len(self)
    def isEmpty(self): return self == ''
    def equals(self, other): return self == other
    def equalsIgnoreCase(self, other): return self.lower() == other.lower()
    def contains(self, part): return part in self
    def substring(self, start, end=None): return self[start:end]
    def indexOf(self, part): return self.find(part)
    def toUpperCase(self): return self.upper()
    def toLowerCase(self): return self.lower()
    startsWith, endsWith = startswith, endswith
def _found(at):
    if at < 0: raise ValueError()
    return at

class _List:
    def append(self, item): self[len(self):] = [item]
    def extend(self, items): self[len(self):] = items
    def insert(self, at, item): self[at:at] = [item]
    def index(self, wanted):
        for at in range(len(self)):
            if self[at] == wanted: return at
        raise ValueError()
    def count(self, wanted): return len([1 for item in self if item == wanted])
    def remove(self, item): del self[self.index(item)]
    def pop(self, at=-1):
        item = self[at]
        del self[at]
        return item
    def reverse(self): self[:] = self[::-1]
    def sort(self, *values, **named): self[:] = sorted(self, *values, **named)
    def clear(self): del self[:]
    def size(self): return len(self)
    def isEmpty(self): return not self
    def contains(self, item): return item in self
    def get(self, at): return self[at]
    def toArray(self, *model): return list(self)
    def iterator(self): return _Enumeration(self)
    add, addAll, tolist, elements, keySet, keys = append, extend, toArray, iterator, toArray, toArray

class _Dict:
    def keys(self): return list(self)
    def values(self): return [self[key] for key in self]
    def items(self): return [(key, self[key]) for key in self]
    def has_key(self, key): return key in self
    def get(self, key, default=None):
        if key in self: return self[key]
        return default
    def setdefault(self, key, default=None):
        if key not in self: self[key] = default
        return self[key]
    def pop(self, key, *default):
        if default and key not in self: return default[0]
        value = self[key]
        del self[key]
        return value
    def update(self, other=(), **named):
        for key, value in _pairs(other) + named.items(): self[key] = value
    def copy(self): return dict(self)
    def clear(self):
        for key in self: del self[key]
    def put(self, key, value): self[key] = value
    def size(self): return len(self)
    def isEmpty(self): return not self
    iterkeys, itervalues, iteritems, keySet, containsKey, putAll = keys, values, items, keys, has_key, update
def _pairs(other):
    if isinstance(other, (list, tuple)): return list(other)
    return other.items()

class Set:
    def __init__(self, items=()):
        self._items = {}
        self.update(items)
    def __iter__(self): return list(self._items)
    def __len__(self): return len(self._items)
    def __contains__(self, item): return item in self._items
    def add(self, item): self._items[item] = 1
    def discard(self, item): self._items.pop(item, None)
    def update(self, items):
        for item in items: self.add(item)
    def union(self, other): return Set(list(self) + list(other))
    def difference(self, other): return Set([item for item in self if item not in other])
    def intersection(self, other): return Set([item for item in self if item in other])
    def iterator(self): return _Enumeration(self)
    remove, contains, size, addAll = discard, __contains__, __len__, update
frozenset = Set

class _module_sets: Set = ImmutableSet = Set
class _module_types:
    StringType = UnicodeType = StringTypes = str
    IntType = LongType = int
    ListType, TupleType, DictType, DictionaryType, NoneType = list, tuple, dict, dict, None
class _module_copy:
    def copy(value): return type(value)(value)
    def deepcopy(value):
        if isinstance(value, dict): return dict([(key, _module_copy.deepcopy(value[key])) for key in value])
        if isinstance(value, (list, tuple)): return type(value)(map(_module_copy.deepcopy, value))
        return value

def _method(name): return lambda text, *values: getattr(text, name)(*values)
class _module_string:
    split, strip, lstrip, rstrip = _method('split'), _method('strip'), _method('lstrip'), _method('rstrip')
    lower, upper, find, rfind, replace = _method('lower'), _method('upper'), _method('find'), _method('rfind'), _method('replace')
    atoi = atol = int
    digits, lowercase = '0123456789', 'abcdefghijklmnopqrstuvwxyz'
    ascii_lowercase, uppercase, ascii_uppercase = lowercase, lowercase.upper(), lowercase.upper()
    def join(items, separator=' '): return separator.join(items)
    def zfill(value, width): return str(value).zfill(width)

def _from_outside(name, placeholder, what):
    if not _is_known(name): return _outside(what)
    return _given(name, _placeholder(placeholder % name, what + ' ' + name))

class _Environment:
    def get(self, name, default=None): return _from_outside(name, '@@ENV:%s@@', 'the environment variable')
    def has_key(self, name): return self.get(name) is not None
    __getitem__, __contains__, __setitem__ = get, has_key, _nothing

class _module_os:
    environ = _Environment()
    getenv = environ.get
    sep = '/'
    class path:
        sep = '/'
        abspath = realpath = normpath = expanduser = _same
        exists = isfile = _has_file
        def join(*parts): return '/'.join(parts)
        def basename(path): return path.split('/')[-1]
        def dirname(path): return '/'.join(path.split('/')[:-1])
    _exit = exit

class _module_sys:
    argv = _placeholder('${argv}', 'the arguments of the script')
    exit = exit
    def exc_info(): return (type(_exception()), _exception(), None)

class _File:
    def __init__(self, path): self._path, self._lines = path, None
    def read(self): return _read(self._path)
    def readlines(self): return self.read().splitlines(True)
    def readline(self):
        if self._lines is None: self._lines = self.readlines()[::-1]
        if self._lines: return self._lines.pop()
        return ''
    def readLine(self):
        line = self.readline()
        if line: return line.rstrip('\n')
    __iter__, xreadlines, close = readlines, readlines, _nothing
def open(path, mode='r', *buffer):
    if mode.startswith('r'): return _File(path)
    return _outside('a file that is written')
file = open

class StopIteration(Exception): pass
class _Rows:
    def __init__(self, rows): self._rows = rows[::-1]
    def next(self):
        if not self._rows: raise StopIteration()
        return self._rows.pop()
    def __iter__(self):
        rows, self._rows = self._rows[::-1], []
        return rows
def _csv_cells(line, delimiter, quote, skips_space):
    cells, open_cell = [], None
    for part in line.split(delimiter):
        if open_cell is not None: part = open_cell + delimiter + part
        elif skips_space: part = part.lstrip(' ')
        open_cell = None
        if not part.startswith(quote): cells.append(part)
        elif part.count(quote) % 2: open_cell = part
        else: cells.append(part[1:-1].replace(quote + quote, quote))
    if open_cell is not None: raise ValueError('a quoted cell goes on in the next line')
    return cells
class _module_csv:
    def reader(lines, dialect=None, delimiter=',', quotechar='"', skipinitialspace=False):
        lines = [line.rstrip('\r\n') for line in lines]
        return _Rows([line and _csv_cells(line, delimiter, quotechar, skipinitialspace) or [] for line in lines])
    def DictReader(lines, fieldnames=None, delimiter=',', quotechar='"', skipinitialspace=False):
        rows = [row for row in _module_csv.reader(lines, None, delimiter, quotechar, skipinitialspace) if row]
        if fieldnames is None: fieldnames, rows = rows[0], rows[1:]
        return _Rows([dict(zip(fieldnames, row + [None] * len(fieldnames))) for row in rows])

class _Match:
    def __init__(self, found): self._start, self._groups = found[0], found[1:]
    def group(self, number=0): return self._groups[number]
    def groups(self): return tuple(self._groups[1:])
    def start(self): return self._start
    def end(self): return self._start + len(self._groups[0])

class _Pattern:
    def __init__(self, pattern, flags=0): self.pattern, self.flags = pattern, flags
    def finditer(self, text, most=0): return map(_Match, _matches(self.pattern, text, self.flags, most or -1))
    def search(self, text): return (self.finditer(text, 1) + [None])[0]
    def match(self, text): return _Pattern('\\A(?:' + self.pattern + ')', self.flags).search(text)
    def findall(self, text):
        return [found.groups() if len(found.groups()) > 1 else found._groups[-1] or '' for found in self.finditer(text)]
    def split(self, text, maxsplit=0):
        parts, at = [], 0
        for found in self.finditer(text, maxsplit):
            if found.group(): parts, at = parts + [text[at:found.start()]] + list(found.groups()), found.end()
        return parts + [text[at:]]
    def sub(self, new, text, count=0):
        result, at = '', 0
        for found in self.finditer(text, count):
            result, at = result + text[at:found.start()] + _replacement(new, found), found.end()
        return result + text[at:]
def _replacement(new, found):
    if not isinstance(new, str): return new(found)
    for number in range(1, len(found._groups)): new = new.replace('\\%d' % number, found.group(number) or '')
    return new

class _module_re:
    I, IGNORECASE, M, MULTILINE, S, DOTALL = 2, 2, 8, 8, 16, 16
    compile = _Pattern
    def search(pattern, text, flags=0): return _Pattern(pattern, flags).search(text)
    def match(pattern, text, flags=0): return _Pattern(pattern, flags).match(text)
    def findall(pattern, text, flags=0): return _Pattern(pattern, flags).findall(text)
    def split(pattern, text, maxsplit=0): return _Pattern(pattern).split(text, maxsplit)
    def sub(pattern, new, text, count=0): return _Pattern(pattern).sub(new, text, count)

class _module_ConfigParser:
    class Error(Exception): pass
    class NoSectionError(Error): pass
    class NoOptionError(Error): pass

    class RawConfigParser:
        def __init__(self, defaults={}, **named): self._sections, self._unread = {'DEFAULT': dict(defaults)}, None
        def optionxform(self, name): return name.lower()
        def read(self, paths):
            if not _is_known(paths) or isinstance(paths, str): paths = [paths]
            for path in paths: self.readfp(_File(path))
            return paths
        def readfp(self, source, *name):
            text, section, name = source.read(), {}, None
            if not _is_known(text):
                self._unread = text
                return
            for line in text.splitlines():
                if not line.strip() or line[0] in '#;': continue
                if line[0].isspace() and name:
                    section[name] += '\n' + line.strip()
                elif line.strip()[0] == '[':
                    section, name = self._sections.setdefault(line.strip()[1:].split(']')[0], {}), None
                else:
                    name = line.split('=')[0].split(':')[0]
                    value, name = line[len(name) + 1:].split(' ;')[0].strip(), self.optionxform(name.strip())
                    section[name] = value
        def sections(self):
            if not _is_known(self._unread): return self._unread
            return [name for name in self._sections if name != 'DEFAULT']
        def has_section(self, section): return section in self.sections()
        def defaults(self): return self._sections['DEFAULT']
        def options(self, section):
            if section != 'DEFAULT' and not self.has_section(section): raise _module_ConfigParser.NoSectionError()
            own = self._sections[section]
            return list(own) + [name for name in self.defaults() if name not in own]
        def has_option(self, section, name): return self.has_section(section) and self.optionxform(name) in self.options(section)
        def get(self, section, name):
            name = self.optionxform(name)
            if not _is_known(self._unread): return _placeholder('@@PROP:%s.%s@@' % (section, name), self._unread)
            if name not in self.options(section): raise _module_ConfigParser.NoOptionError()
            return self._filled(section, self._sections[section].get(name, self.defaults().get(name)))
        def _filled(self, section, value): return value
        def items(self, section): return [(name, self.get(section, name)) for name in self.options(section)]
        def getint(self, section, name): return int(self.get(section, name))
        def getfloat(self, section, name): return float(self.get(section, name))
        def getboolean(self, section, name): return self.get(section, name).lower() in ('1', 'yes', 'true', 'on')
        def add_section(self, section): self._sections[section] = {}
        def set(self, section, name, value): self._sections[section][self.optionxform(name)] = value

    class ConfigParser(RawConfigParser):
        def _filled(self, section, value):
            for depth in range(10):
                if not _is_known(value) or '%(' not in value: break
                value = value % dict(self.defaults(), **self._sections[section])
            return value
    SafeConfigParser = ConfigParser

_module_configparser = _module_ConfigParser
os, sys, string, re = _module_os, _module_sys, _module_string, _module_re

