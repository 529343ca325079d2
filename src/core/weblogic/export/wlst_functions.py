import jarray
import re
import sys
from java.lang import String
from weblogic.management.configuration import MachineMBean, ServerMBean, TargetMBean

def findBean(parent, kinds, name):
    for kind in kinds:
        bean = getattr(parent, 'lookup' + kind)(name)
        if bean is not None:
            return bean
    raise ValueError('There is no ' + ' or '.join(kinds) + ' called ' + repr(name))

def jmsModule(name):
    return findBean(root, ['JMSSystemResource'], name).getJMSResource()

def findImported(module, kinds, name):
    for group in module.getSAFImportedDestinations():
        for kind in kinds:
            bean = getattr(group, 'lookup' + kind)(name)
            if bean is not None:
                return bean
    raise ValueError('There is no imported destination called ' + repr(name))

def addBean(parent, kind, name):
    if getattr(parent, 'lookup' + kind)(name) is not None:
        raise ValueError('There already is a ' + kind + ' called ' + repr(name))
    return getattr(parent, 'create' + kind)(name)

def ensureBean(parent, kind, name):
    bean = getattr(parent, 'lookup' + kind)(name)
    if bean is None:
        bean = getattr(parent, 'create' + kind)(name)
    return bean

def removeBean(parent, kind, name):
    getattr(parent, 'destroy' + kind)(findBean(parent, [kind], name))

def mergeArguments(start, options, arguments):
    given = re.findall(r'(?:"[^"]*"|\S)+', start.getArguments() or '')
    kept = [old for old in given if old.replace('"', '').split('=')[0] not in options]
    start.setArguments(' '.join(kept + arguments))

def fillIn(placeholder):
    raise ValueError('Write the real value in place of ' + repr(placeholder))

def inOneEdit(parts):
    global root
    connect()
    manager = getConfigManager()
    if manager.getCurrentEditor() is not None or manager.haveUnactivatedChanges():
        raise ValueError('The domain is being edited. Activate or release those changes first.')
    edit()
    startEdit(exclusive='true')
    try:
        root = getMBean('/')
        for part in parts:
            part()
        save()
        activate(block='true')
    except:
        failure = sys.exc_info()
        print 'Failed, so the edit is cancelled: ' + repr(failure[1])
        try:
            undo('true', 'y')
        finally:
            cancelEdit('y')
        raise failure[0], failure[1], failure[2]
    disconnect()

inOneEdit(parts)
