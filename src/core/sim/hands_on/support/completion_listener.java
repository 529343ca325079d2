static final CompletionListener completionListener = new CompletionListener() {
    public void onCompletion(Message message) { System.out.println("onCompletion"); }
    public void onException(Message message, Exception exception) { System.out.println(exception); }
};
