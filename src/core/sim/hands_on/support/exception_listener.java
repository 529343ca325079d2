static final ExceptionListener exceptionListener = exception -> System.out.println(exception);
