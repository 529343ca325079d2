/** For a call that blocks while the program goes on. */
static void inBackground(Calls calls) throws InterruptedException {
    Thread thread = new Thread(() -> {
        try { calls.make(); } catch (Exception exception) { exception.printStackTrace(); }
    });
    thread.start();
    thread.join(500);
}
