package puzzlefuzz;

import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs a Java program once for each case, its classes loaded afresh so that no static state
 * survives. ../os/unix/server.rs describes the protocol. Written for Java 8 and later.
 */
public final class Server {
    static final int DONE = 0, SPENT = 1, FAILED = 2;

    private static final Map<String, byte[]> CLASSES = new HashMap<>();

    /** Takes the folder of the program's classes, and its main class. Ends at once if it cannot serve. */
    public static void main(String[] arguments) throws Exception {
        readClasses(new File(arguments[0]), "");
        String mainClass = arguments[1];
        findMain(mainClass);
        // So that the first case does not pay for it.
        Class.forName(Case.class.getName());
        DataInputStream requests = new DataInputStream(new FileInputStream("/proc/self/fd/3"));
        OutputStream reports = new FileOutputStream("/proc/self/fd/4");
        report(reports, DONE, Long.parseLong(new File("/proc/self").getCanonicalFile().getName()), 0);
        while (true) {
            String[] words = readRequest(requests);
            Case run = new Case(findMain(mainClass), words);
            int kind = run.runToEnd();
            report(reports, kind, (run.status() & 0xff) << 8, run.allocatedKib());
        }
    }

    private static void readClasses(File folder, String prefix) throws IOException {
        for (File file : folder.listFiles()) {
            String name = prefix + file.getName();
            if (file.isDirectory()) {
                readClasses(file, name + ".");
            } else if (name.endsWith(".class")) {
                byte[] code = Rewriter.rewrite(Files.readAllBytes(file.toPath()));
                CLASSES.put(name.substring(0, name.length() - ".class".length()), code);
            }
        }
    }

    /** The main method of a new copy of the program, none of whose code has run yet. */
    private static Method findMain(String mainClass) throws ReflectiveOperationException {
        Method main = Class.forName(mainClass, false, new Loader()).getMethod("main", String[].class);
        if (!Modifier.isStatic(main.getModifiers()) || main.getReturnType() != void.class) {
            throw new NoSuchMethodException("static void main");
        }
        main.setAccessible(true);
        return main;
    }

    private static String[] readRequest(DataInputStream requests) throws IOException {
        byte[] length = new byte[4];
        requests.readFully(length);
        byte[] strings = new byte[ByteBuffer.wrap(length).order(ByteOrder.nativeOrder()).getInt()];
        requests.readFully(strings);
        String[] words = new String(strings, StandardCharsets.UTF_8).split("\0", -1);
        return Arrays.copyOf(words, words.length - 1);
    }

    /** The harness measures CPU time itself, and works out the peak from what was allocated. */
    private static void report(OutputStream reports, long kind, long status, long allocatedKib) throws IOException {
        ByteBuffer fields = ByteBuffer.allocate(32).order(ByteOrder.nativeOrder());
        reports.write(fields.putLong(kind).putLong(status).putLong(0).putLong(allocatedKib).array());
    }

    private static final class Loader extends ClassLoader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] code = CLASSES.get(name);
            if (code == null) {
                return super.loadClass(name, resolve);
            }
            // Asking the parent first, as is usual, would cost a failed search for every class.
            synchronized (this) {
                Class<?> loaded = findLoadedClass(name);
                return loaded != null ? loaded : defineClass(name, code, 0, code.length);
            }
        }
    }
}
