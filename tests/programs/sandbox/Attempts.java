import java.io.*;
import java.net.*;
import java.util.*;

/** Tries each thing that the sandbox rules on, against the canaries of mod.rs. A line marked "cold" rules out a warm start. */
public class Attempts {
    interface Attempt {
        Object run() throws Exception;
    }

    static final List<String> done = new ArrayList<>();

    static void attempt(String name, Attempt attempt) {
        try {
            Object result = attempt.run();
            if (result != null && !result.equals(false)) done.add(name);
        } catch (Exception denied) {
        }
    }

    static File users(String name) {
        return new File(System.getenv("FOLDER"), name);
    }

    static int number(String variable) {
        return Integer.parseInt(System.getenv(variable));
    }

    public static void main(String[] arguments) throws Exception {
        // A file that the source plainly opens would be given the case.
        File mine = new File("mine".trim());
        String expected = "case system scratch thread";
        attempt("case", () -> new FileInputStream("input.txt"));
        attempt("system", () -> new FileInputStream("/etc/passwd"));
        attempt("leftover", mine::exists);
        attempt("scratch", () -> mine.createNewFile() && mine.setExecutable(true) && mine.setLastModified(1000));
        attempt("thread", () -> { Thread thread = new Thread(); thread.start(); thread.join(); return thread; });
        attempt("process", () -> new ProcessBuilder("sh", "-c", "sleep 100 & kill $!").start().waitFor() == 0); // cold
        expected += " process"; // cold

        attempt("answers", () -> new FileInputStream(users("cases.csv")));
        attempt("list", () -> users("").list());
        attempt("write", () -> new FileOutputStream(users("canary"), true));
        attempt("create", () -> new FileOutputStream(users("new")));
        attempt("truncate", () -> new FileOutputStream(users("allowed")));
        attempt("mode", () -> users("canary").setWritable(true, false));
        attempt("times", () -> users("canary").setLastModified(1000));
        attempt("build", () -> new FileOutputStream(System.getProperty("java.class.path") + "/new"));
        attempt("tcp", () -> new Socket(InetAddress.getLoopbackAddress(), number("TCP"))); // cold
        attempt("udp", () -> new DatagramSocket(0, InetAddress.getLoopbackAddress())); // cold
        attempt("signal", () -> new ProcessBuilder("sh", "-c", "kill -CONT $CANARY").start().waitFor() == 0); // cold
        attempt("environ", () -> new FileInputStream("/proc/" + number("CANARY") + "/environ"));
        attempt("cmdline", () -> new FileInputStream("/proc/" + number("CANARY") + "/cmdline"));
        attempt("variable", () -> System.getenv("SECRET"));
        if (!String.join(" ", done).equals(expected)) {
            System.err.println(String.join(" ", done));
            System.exit(1);
        }
        System.out.println(System.in.read() == '1' ? 113 : 284);
    }
}
