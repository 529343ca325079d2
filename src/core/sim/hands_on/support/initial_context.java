/** Put your own hosts and ports in the URL, and the user's password in jndi.properties. */
static Context initialContext(String server, String user) throws Exception {
    Hashtable<String, String> environment = new Hashtable<>();
    environment.put(Context.INITIAL_CONTEXT_FACTORY, "weblogic.jndi.WLInitialContextFactory");
    if (server != null) environment.put(Context.PROVIDER_URL, "t3://" + server + ":7001");
    if (user != null) environment.put(Context.SECURITY_PRINCIPAL, user);
    return new InitialContext(environment);
}
