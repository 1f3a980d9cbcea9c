import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import javax.jms.*;
import org.apache.activemq.ActiveMQConnectionFactory;

/** This program sends one JMS message for each line of its input, which has a queue, a kind of message and a text.
 * For the kind "receive", it takes a text message from the queue instead, and prints it. */
public class JmsClient {
    /** The broker does not know this class, so it cannot convert such an object. */
    record Order(String text) implements java.io.Serializable {}

    public static void main(String[] arguments) throws Exception {
        Connection connection = new ActiveMQConnectionFactory(arguments[0]).createConnection(arguments[1], arguments[2]);
        try {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String line : input.lines().toList()) {
                String[] parts = line.split(" ", 3);
                Queue queue = session.createQueue(parts[0]);
                if (parts[1].equals("receive")) {
                    connection.start();
                    String text = ((TextMessage) session.createConsumer(queue).receive(60_000)).getText();
                    System.out.writeBytes((text + "\0").getBytes(StandardCharsets.UTF_8));
                    System.out.flush();
                } else {
                    session.createProducer(queue).send(message(session, parts[1], parts[2]));
                }
            }
        } finally {
            connection.close();
        }
    }

    static Message message(Session session, String kind, String text) throws JMSException {
        switch (kind) {
            case "text":
                return session.createTextMessage(text);
            case "latin1":
                BytesMessage bytes = session.createBytesMessage();
                bytes.writeBytes(text.getBytes(StandardCharsets.ISO_8859_1));
                return bytes;
            case "map":
                MapMessage map = session.createMapMessage();
                map.setString("id", "007");
                map.setInt("n", 7);
                map.setDouble("x", 1.5e10);
                map.setBoolean("flag", true);
                map.setString("nothing", null);
                map.setString("text", text);
                return map;
            case "object":
                return session.createObjectMessage(text);
            case "foreign":
                return session.createObjectMessage(new Order(text));
            case "stream":
                StreamMessage stream = session.createStreamMessage();
                stream.writeString(text);
                return stream;
            default:
                throw new IllegalArgumentException(kind);
        }
    }
}
