# The classes of Java that scripts use. Each is found by its own name, in whatever package.

java = javax = weblogic = com = _outside('a class of Java, which is not evaluated')

class RuntimeException(Exception): pass
class IllegalArgumentException(RuntimeException): pass

class String:
    def _make(value=''): return str(value)
    valueOf = _make
class Integer:
    MAX_VALUE = 2147483647
    _make = valueOf = parseInt = int
    toString = str
class Long:
    MAX_VALUE = 9223372036854775807
    _make = valueOf = parseLong = int
    toString = str
class Double: _make = valueOf = parseDouble = float
class Boolean:
    TRUE, FALSE = True, False
    def _make(value):
        if not _is_known(value): return value
        return str(value).lower() in ('true', '1')
    valueOf = parseBoolean = _make

def ArrayList(items=()):
    if _is_known(items) and isinstance(items, int): return []
    return list(items)
Vector = LinkedList = ArrayList
HashMap = Hashtable = LinkedHashMap = dict
HashSet = LinkedHashSet = Set
class Arrays: asList = list
class Collections:
    def sort(items): items.sort()
    list = list

class _module_jarray:
    array = _same
    def zeros(length, kind): return [None] * length
jarray, array = _module_jarray, _same

class _Enumeration:
    def __init__(self, items): self._rest = list(items)[::-1]
    def __iter__(self): return self._rest[::-1]
    def hasNext(self): return len(self._rest) > 0
    def next(self): return self._rest.pop()
    def countTokens(self): return len(self._rest)
    hasMoreElements = hasMoreTokens = hasNext
    nextElement = nextToken = next

def StringTokenizer(text, separators=' \t\n'):
    for separator in separators: text = text.replace(separator, separators[0])
    return _Enumeration([token for token in text.split(separators[0]) if token])

class System:
    exit = exit
    getenv = os.getenv
    def getProperty(name, default=None): return _from_outside(name, '@@PROP:%s@@', 'the system property')

class File:
    separator = '/'
    def __init__(self, *parts): self._path = '/'.join([str(part) for part in parts])
    def __str__(self): return self._path
    def exists(self): return _has_file(self._path)
    getPath = getAbsolutePath = getCanonicalPath = toString = __str__
    isFile = canRead = exists
def FileInputStream(path): return _File(str(path))
FileReader = FileInputStream
BufferedInputStream = BufferedReader = InputStreamReader = _same

class Properties:
    def __init__(self, defaults=None):
        self._values, self._unread = {}, None
        if defaults is not None: self.putAll(defaults)
    def load(self, source):
        values = _properties(source._path)
        if _is_known(values):
            for name in values: self._values[name] = values[name]
        else: self._unread = values
    def get(self, name, default=None):
        if name in self._values: return self._values[name]
        if _is_known(self._unread): return default
        if _is_known(name): return _placeholder('@@PROP:%s@@' % name, self._unread)
        return name
    def put(self, name, value): self._values[name] = value
    def putAll(self, other): self._values.update(other.items())
    def remove(self, name): return self._values.pop(name, None)
    def containsKey(self, name): return self.get(name) is not None
    def keySet(self):
        if _is_known(self._unread): return list(self._values)
        return self._unread
    def keys(self): return _Enumeration(self.keySet())
    def values(self): return [self.get(name) for name in self.keySet()]
    def items(self): return [(name, self.get(name)) for name in self.keySet()]
    def entrySet(self): return [_Entry(name, value) for name, value in self.items()]
    def size(self): return len(self.keySet())
    getProperty = __getitem__ = get
    setProperty = __setitem__ = put
    has_key = __contains__ = containsKey
    stringPropertyNames = __iter__ = keySet
    propertyNames = keys

class _Entry:
    def __init__(self, key, value): self.key, self.value = key, value
    def getKey(self): return self.key
    def getValue(self): return self.value

