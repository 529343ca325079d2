import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.jms.*;
import org.springframework.core.SpringVersion;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.connection.SingleConnectionFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

/**
 * Prints the JMS calls that Spring makes on a stand-in provider, one line for each case: the client's attributes in a
 * scenario, and then the calls. Getters and the making of messages are left out. Run it with scripts/record-spring.
 */
public class Recorder {
    /** As in WebLogic, where one class is every kind of destination (SPR-5). */
    static final Class<?>[] WEBLOGIC_QUEUE = {Queue.class, Topic.class, TemporaryQueue.class, TemporaryTopic.class};
    static final String[] MODES = {"Transacted", "Auto", "Client", "Dups-Ok"};
    static final List<String> RECORDED = Arrays.asList("createConnection", "createSession", "createProducer",
            "createConsumer", "start", "send", "receive", "receiveNoWait", "acknowledge", "commit", "rollback", "recover", "close");

    /** Its queue gives two messages, and then nothing. It records until the fourth poll begins. */
    static class Provider {
        final List<String> calls = new ArrayList<>();
        final Deque<Boolean> polls = new ArrayDeque<>(Arrays.asList(true, true, false));
        final CountDownLatch ended = new CountDownLatch(1);

        void note(String call) {
            if (ended.getCount() > 0) calls.add(call);
        }

        <T> T make(Class<T> type, int mode) {
            InvocationHandler handler = (proxy, method, arguments) -> answer(proxy, type, mode, method, arguments);
            return type.cast(Proxy.newProxyInstance(Recorder.class.getClassLoader(), new Class<?>[] {type}, handler));
        }

        synchronized Object answer(Object proxy, Class<?> type, int mode, Method method, Object[] arguments) throws InterruptedException {
            String name = method.getName();
            if (name.equals("createSession")) {
                mode = (Boolean) arguments[0] ? 0 : (Integer) arguments[1];
                note("createSession(" + MODES[mode] + ")");
            } else if (name.equals("close")) {
                note("close" + type.getSimpleName().replace("Message", ""));
            } else if (name.equals("send")) {
                note(arguments.length > 2 ? "send(qos)" : "send");
            } else if (name.equals("receive")) {
                note("receive(" + (arguments == null ? "" : arguments[0]) + ")");
            } else if (RECORDED.contains(name)) {
                note(name);
            }
            switch (name) {
                case "receive":
                    if (polls.isEmpty()) {
                        ended.countDown();
                        wait(5);
                        return null;
                    }
                    return polls.remove() ? make(TextMessage.class, mode) : null;
                case "getTransacted": return mode == 0;
                case "getAcknowledgeMode": return mode;
                case "getPriority": case "getDeliveryMode": return 1;
                case "getTimeToLive": return 0L;
                case "equals": return proxy == arguments[0];
                case "hashCode": return System.identityHashCode(proxy);
                case "toString": return type.getSimpleName();
                default:
                    if (method.getReturnType() == boolean.class) return false;
                    return name.startsWith("create") ? make(method.getReturnType(), mode) : null;
            }
        }

        void print(String client) {
            System.out.println(client + " | " + String.join(" ", calls));
        }
    }

    static Destination queue() {
        InvocationHandler handler = (proxy, method, arguments) -> method.getName().equals("hashCode") ? (Object) 1
                : method.getName().equals("equals") ? (Object) (proxy == arguments[0]) : "q";
        return (Destination) Proxy.newProxyInstance(Recorder.class.getClassLoader(), WEBLOGIC_QUEUE, handler);
    }

    /** Two sends. */
    static void sending(String sendWith, boolean transacted, boolean qos) {
        Provider provider = new Provider();
        ConnectionFactory factory = provider.make(ConnectionFactory.class, 1);
        if (sendWith.startsWith("Caching")) factory = new CachingConnectionFactory(factory);
        if (sendWith.startsWith("Single")) factory = new SingleConnectionFactory(factory);
        JmsTemplate template = new JmsTemplate(factory);
        template.setDefaultDestination(queue());
        template.setSessionTransacted(transacted);
        template.setExplicitQosEnabled(qos);
        template.setPriority(7);
        template.convertAndSend("one");
        template.convertAndSend("two");
        provider.print("producer sendWith: " + sendWith + ", sessionTransacted: " + transacted + ", explicitQosEnabled: " + qos);
    }

    static void receiving(int mode) {
        Provider provider = new Provider();
        JmsTemplate template = new JmsTemplate(provider.make(ConnectionFactory.class, 1));
        template.setDefaultDestination(queue());
        template.setSessionTransacted(mode == 0);
        if (mode > 0) template.setSessionAcknowledgeMode(mode);
        for (int poll = 0; poll < 2; poll++) {
            template.receive();
            provider.note("work");
        }
        provider.polls.clear();
        template.receive();
        provider.print("consumer receiveWith: JmsTemplate, acknowledgeMode: " + MODES[mode]);
    }

    /** The listener returns from the first message, and throws on the second. */
    static void listening(String level, int mode) throws InterruptedException {
        Provider provider = new Provider();
        DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
        container.setConnectionFactory(provider.make(ConnectionFactory.class, 1));
        container.setDestination(queue());
        container.setCacheLevelName("CACHE_" + level.toUpperCase());
        container.setSessionTransacted(mode == 0);
        if (mode > 0) container.setSessionAcknowledgeMode(mode);
        container.setErrorHandler(error -> {});
        container.setMessageListener((MessageListener) message -> {
            provider.note("work");
            if (provider.polls.size() == 1) throw new java.lang.IllegalStateException("the work fails");
        });
        container.afterPropertiesSet();
        container.start();
        provider.ended.await();
        container.shutdown();
        provider.print("consumer receiveWith: SpringContainer, cacheLevel: " + level + ", acknowledgeMode: " + MODES[mode]);
    }

    public static void main(String[] arguments) throws InterruptedException {
        System.out.println("# Recorded from Spring " + SpringVersion.getVersion() + " by scripts/record-spring.");
        for (String sendWith : new String[] {"JmsTemplate", "SingleConnectionJmsTemplate", "CachingJmsTemplate"}) {
            sending(sendWith, false, false);
            sending(sendWith, true, false);
            sending(sendWith, false, true);
        }
        for (int mode = 0; mode < MODES.length; mode++) {
            receiving(mode);
            for (String level : new String[] {"None", "Connection", "Session", "Consumer"}) listening(level, mode);
        }
    }
}
