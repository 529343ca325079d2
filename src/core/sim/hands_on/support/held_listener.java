/** Stays in onMessage, and makes the calls that it is handed, until it is let go. */
static class HeldListener implements MessageListener {
    private static final Calls RETURN = () -> {}, THROW = () -> {}, DONE = () -> {};
    private final SynchronousQueue<Message> messages = new SynchronousQueue<>();
    private final SynchronousQueue<Calls> orders = new SynchronousQueue<>();

    public void onMessage(Message message) {
        Calls order;
        try {
            messages.put(message);
            while ((order = orders.take()) != RETURN && order != THROW) order.make();
        } catch (Exception exception) {
            throw new RuntimeException(exception);
        }
        if (order == THROW) throw new RuntimeException("thrown on purpose");
    }

    Message awaitMessage() throws InterruptedException { return messages.take(); }
    void inOnMessage(Calls calls) throws InterruptedException { orders.put(calls); orders.put(DONE); }
    void letReturn() throws InterruptedException { orders.put(RETURN); }
    void letThrow() throws InterruptedException { orders.put(THROW); }
}
