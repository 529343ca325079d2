# WLST's commands, with the names of their arguments.

true, false, _root = True, False, cmo

class WLSTException(Exception): pass
class BeanAlreadyExistsException(IllegalArgumentException): pass

class _Bean:
    getObjectName = _same
    def toString(self): return str(self)
    def getKeyProperty(self, key): return getattr(self, key)
    def getSelfTuning(self): return self.createSelfTuning('NO_NAME_0')
    def equals(self, other): return self == other

def cd(mbeanName): return _cd(mbeanName)
def getMBean(mbeanPath): return _find(mbeanPath)
def get(attrName): return _get(attrName)
def create(name, childMBeanType=None, baseProviderType=None): return _create(name, childMBeanType)
def delete(name, childMBeanType=None): _delete(name, childMBeanType)
def assign(sourceType, sourceName, destinationType, destinationName): _assign(sourceType, sourceName, destinationType, destinationName)
def unassign(sourceType, sourceName, destinationType, destinationName): _unassign(sourceType, sourceName, destinationType, destinationName)
pwd, ObjectName = _pwd, _object_name

# With one argument it is Python's.
def set(*values, **named):
    if len(values) + len(named) < 2: return Set(*values)
    _set(*(values + tuple([named[name] for name in ('attrName', 'value') if name in named])))

def ls(path='', *options, **named):
    if _is_known(path) and path in ('a', 'o'): return _outside('the listing of a bean')
    if _is_known(path) and path == 'c': path = ''
    names = _ls(path)
    if Boolean(named.get('returnMap', 'true' in options)): return names
    return _Listing(names)

# What ls prints. Mostly it is only shown, or searched for one name.
class _Listing:
    def __init__(self, names): self._names = names
    def __str__(self): return ''.join(['drw-   ' + name + '\n' for name in self._names])
    def __contains__(self, name): return name in self._names
    def __getattr__(self, name): return getattr(str(self), name)
    def find(self, name): return int(name in self._names) * 8 - 1

def loadProperties(fileName):
    values = _properties(fileName)
    if _is_known(values):
        for name in values: _main()[name] = values[name]

connect, edit, startEdit, save, activate = _connect, _edit, _start_edit, _save, _activate
serverConfig = domainConfig = config = _config
serverRuntime = domainRuntime = runtime = custom = domainCustom = jndi = _runtime
readDomain, readTemplate, loadTemplates = _read_domain, _read_template, _read_template
updateDomain = writeDomain = writeTemplate = _activate
cancelEdit = stopEdit = _undo_unsaved
def undo(unactivatedChanges='false', *answer, **named):
    if Boolean(unactivatedChanges): _undo_unactivated()
    else: _undo_unsaved()

def addTemplate(*values, **named): _not_modelled('What a template adds to the domain is unknown.')
def selectTemplate(name, *version):
    if name != 'Basic WebLogic Server Domain': addTemplate()
selectCustomTemplate = addTemplate

def deploy(appName=None, path=None, targets=None, stageMode=None, planPath=None, *values, **options):
    if options.get('libraryModule') in ('true', True): return _at_runtime()
    application = _root.createAppDeployment(appName or os.path.basename(path))
    application.sourcePath, application.target, application.planPath = path, targets, planPath
    for entry in options.get('subModuleTargets', '').replace(',', ' ').split():
        names, part = entry.split('@'), application
        for name in names[-2::-1]: part = part.createSubDeployment(name)
        part.addTarget(names[-1])
    return _at_runtime()
def undeploy(appName=None, targets=None, *values, **options):
    if _is_known(appName) and not targets: _root.destroyAppDeployment(_root.createAppDeployment(appName))
    return _at_runtime()

# Nobody else is editing.
class _ConfigManager:
    getCurrentEditor = _nothing
    def haveUnactivatedChanges(self): return False
def getConfigManager(): return _ConfigManager()
cmgr = _ConfigManager()

# JMX can change anything.
mbs = _placeholder('${mbs}', 'JMX, which is not evaluated')
def encrypt(*values, **named): return _placeholder('${password}', 'a password, which is never kept')

def _at_runtime(*values, **named): return _outside('the state of a running server')
disconnect = closeDomain = closeTemplate = setOption = setServerGroups = setDistDestType = validate = _nothing
dumpStack = dumpVariables = showChanges = redirect = stopRedirect = prompt = easeSyntax = help = _nothing
hideDumpStack = setShowLSResult = startRecording = stopRecording = storeUserConfig = writeIniFile = _nothing
start = startServer = shutdown = suspend = resume = state = isRestartRequired = migrate = threadDump = _at_runtime
redeploy = startApplication = stopApplication = updateApplication = listApplications = _at_runtime
nm = nmConnect = nmDisconnect = nmEnroll = nmStart = nmKill = nmServerStatus = startNodeManager = _at_runtime
sleep = getActivationTask = _at_runtime
time = _outside('the clock')
