//! Python 2, with the values that Jython 2.7 gives. Only `repr` differs: it has no `L` and no `u`.

use super::{in_module, script};
use crate::domain::Kind;

#[track_caller]
fn result(code: &str) -> String {
    let import = in_module(&format!("{code}\njms.createQueue(repr(result))")).whole();
    import.names_of(Kind::Queue).concat()
}

const EXPRESSIONS: &[(&str, &str)] = &[
    (
        "1 + 2 * 3 - 4, 7 / 2, -7 / 2, -7 % 3, 7.0 / 2, -2 ** 2, 1 << 4 | 1, 010, 0x1FL",
        "(3, 3, -4, 2, 3.5, -4, 17, 8, 31)",
    ),
    (
        "1 <> 2, 1 < 2 < 2, '1' > 2, None < 0, 'b' not in 'abc', [1, 2] < [1, 3]",
        "(True, False, True, True, False, True)",
    ),
    ("0 or '' or 'x', 1 and [], 'a' if 0 else 'b', `1` + 'a' \"b\"", "('x', [], 'b', '1ab')"),
    ("'%s-%03d|%-3s|%.1f%%' % ('a', 7, 'b', 2.26), '%(a)s' % {'a': 1}", "('a-007|b  |2.3%', '1')"),
    ("'{}{}'.format(1, 'b'), '{1}{n:02d}{0:*>3}{{'.format('a', 'b', n=5)", "('1b', 'b05**a{')"),
    (
        "' a, b '.strip().split(', '), 'a b  c'.split(None, 1), 'a.b.c'.rsplit('.', 1)",
        "(['a', 'b'], ['a', 'b  c'], ['a.b', 'c'])",
    ),
    (
        "'abcd'[1:-1], 'abcd'[::-2], 'abab'.find('b', 2), 'aba'.replace('a', 'xy', 1), '7'.zfill(3)",
        "('bc', 'db', 3, 'xyba', '007')",
    ),
    (r"len(r'\n'), len('\n\x41\101'), len('\d'), u'\u0041', 'ab'.endswith(('x', 'b'))", "(2, 3, 2, 'A', True)"),
    ("[a * b for a in range(1, 4) if a != 2 for b in (1, 10)], range(5, 0, -2)", "([1, 10, 3, 30], [5, 3, 1])"),
    (
        "sorted(['b', 'C', 'a'], key=lambda x: x.lower()), max(3, 5), min([4, 2]), sum(x for x in [1, 2])",
        "(['a', 'b', 'C'], 5, 2, 3)",
    ),
    (
        "zip('ab', [1, 2]), list(enumerate('a')), map(str, [1]), filter(None, [0, 1])",
        "([('a', 1), ('b', 2)], [(0, 'a')], ['1'], [1])",
    ),
    ("dict([(1, 2)], a=3).get('a'), {(1, 2): 3}[1, 2], {1: 2} == {1: 2}, len(set([1, 1]))", "(3, 3, True, 1)"),
    (
        "int(' 12 '), bool('false'), isinstance('a', (int, str)), type([]) == list, eval('1 + 1')",
        "(12, True, True, True, 2)",
    ),
    (
        r"re.sub(r'(\w)-', r'\1_', 'a-b-c'), re.match('b', 'ab'), re.split(', *', 'a,  b')",
        "('a_b_c', None, ['a', 'b'])",
    ),
];

#[test]
fn expressions_have_their_values() {
    for (expression, value) in EXPRESSIONS {
        assert_eq!(result(&format!("import re\nresult = {expression}")), *value, "{expression}");
    }
}

const PROGRAMS: &[(&str, &str)] = &[
    (
        "result = []
for n in range(9):
\tif n == 1: continue
        elif n == 3:
\t\tbreak
\tresult += [n]
else:
    result = None
while len(result) < 3: result.append(\\
  9); print 'x', result,
else: print >>sys.stderr, 'done'
(a, b), c = 'xy', result.pop(0)
del result[0]
result[0:0] = a, b, c",
        "['x', 'y', 0, 9]",
    ),
    (
        "count = 0
def adder(step=1, *rest, **named):
    'Doc.'
    def add():
        global count
        count += step + len(rest) + named.get('more', 0)
    return add
adder()(); adder(10, 0, 0, more=100)(); adder(*[1000], **{'more': 0})()
exec 'result = count'",
        "1113",
    ),
    (
        "class Base(object):
    prefix = 'jms/'
    def __init__(self, name): self.name = name
    def __str__(self): return self.prefix + self.name
    @staticmethod
    def of(name): return Queue(name)
class Queue(Base):
    def __init__(self, name):
        super(Queue, self).__init__(name + '!')
        Base.__init__(self, self.name.upper())
result = '%s' % Base.of('q'), isinstance(Queue(''), Base), hasattr(Queue, 'of')",
        "('jms/Q!', True, True)",
    ),
    (
        "class Missing(Exception): pass
result = []
for fail in [lambda: {}['a'], lambda: int('x'), lambda: 1]:
    try:
        try: fail()
        except (IndexError, KeyError), e: raise Missing, 'key'
        finally: result.append('f')
    except Missing, e: result.append(str(e))
    except ValueError as e: result.append('value')
    else: result.append('none')",
        "['f', 'key', 'f', 'value', 'f', 'none']",
    ),
];

#[test]
fn statements_functions_classes_and_exceptions_work() {
    for (program, value) in PROGRAMS {
        assert_eq!(result(program), *value, "{program}");
    }
}

#[test]
fn the_main_guard_holds_in_its_old_and_its_new_spelling() {
    for name in ["main", "__main__"] {
        assert_eq!(in_module(&format!("if __name__ == '{name}': jms.createQueue('q')")).names_of(Kind::Queue), ["q"]);
    }
}

#[test]
fn a_script_reads_alike_however_it_was_saved_or_pasted() {
    let text = "# Caf\u{e9}\nif 1:\n\tcmo.createJMSServer('caf\u{e9}')\n";
    let utf16 = [0xFF, 0xFE].into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let latin1 = text.chars().map(|letter| letter as u8).collect();
    let indented = "    x = 'caf\u{e9}'\n    y = cmo.createJMSServer(x)";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for file in [("S.PY", utf16), ("s.py", latin1), ("<stdin>", windows.into_bytes()), ("pasted", indented.into())] {
        assert_eq!(super::import(&[file]).scenario.model, script(text).scenario.model);
    }
}
