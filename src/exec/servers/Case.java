package puzzlefuzz;

import com.sun.management.ThreadMXBean;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** One run of the program: its streams, its threads and its exit. */
public final class Case implements Runnable, Thread.UncaughtExceptionHandler {
    /** What the rewritten program finds in place of FileDescriptor's, and is free to close. */
    public static FileDescriptor in, out, err;

    private static final long NANOSECONDS_TO_UNWIND = 200_000_000;
    private static final ThreadGroup PROGRAM_THREADS = new ThreadGroup("main");
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static volatile Case current;

    private final Method main;
    private final String[] arguments;
    private final FileInputStream stdin = new FileInputStream("/proc/self/fd/0");
    private final FileOutputStream stdout = new FileOutputStream("/proc/self/fd/1");
    private final FileOutputStream stderr = new FileOutputStream("/proc/self/fd/2");
    private final Buffer buffer = new Buffer(stdout);
    private final long threadsEverBefore = THREADS.getTotalStartedThreadCount();
    private volatile long allocatedByMain = -1;
    private volatile int status;
    private volatile boolean hasEnded, isDoubtful;

    Case(Method main, String[] arguments) throws IOException {
        this.main = main;
        this.arguments = arguments;
    }

    /** What the rewritten program calls in place of System.exit. */
    public static void exit(int status) {
        current.end(status);
        throw new Exit();
    }

    int status() {
        return status;
    }

    /** What the case allocated, or -1 if threads that nobody measured had a part. */
    long allocatedKib() {
        boolean isKnown = allocatedByMain >= 0 && THREADS.getTotalStartedThreadCount() == threadsEverBefore + 1;
        return isKnown ? allocatedByMain / 1024 : -1;
    }

    /** Returns the kind of report to send. */
    int runToEnd() throws IOException, InterruptedException {
        current = this;
        in = stdin.getFD();
        out = stdout.getFD();
        err = stderr.getFD();
        System.setIn(new BufferedInputStream(stdin));
        System.setOut(new PrintStream(buffer, true));
        System.setErr(new PrintStream(new Buffer(stderr), true));
        Thread.setDefaultUncaughtExceptionHandler(this);
        ThreadGroup everyThread = Thread.currentThread().getThreadGroup().getParent();
        int threadsBefore = everyThread.activeCount();

        Thread thread = new Thread(PROGRAM_THREADS, this, "main");
        thread.setContextClassLoader(main.getDeclaringClass().getClassLoader());
        thread.start();
        for (; thread != null && !hasEnded; thread = livingThread()) {
            thread.join(10);
        }
        end(status);
        // An exit must end the other threads too. If they do not take the hint, this JVM is spent.
        long deadline = System.nanoTime() + NANOSECONDS_TO_UNWIND;
        while ((thread = livingThread()) != null && System.nanoTime() < deadline) {
            thread.interrupt();
            thread.join(10);
        }
        return isDoubtful ? Server.FAILED : everyThread.activeCount() > threadsBefore ? Server.SPENT : Server.DONE;
    }

    /** A thread that the JVM would wait for. */
    private static Thread livingThread() {
        Thread[] threads = new Thread[PROGRAM_THREADS.activeCount() + 16];
        for (int index = PROGRAM_THREADS.enumerate(threads); index-- > 0; ) {
            if (!threads[index].isDaemon()) {
                return threads[index];
            }
        }
        return null;
    }

    @Override
    @SuppressWarnings("deprecation")
    public void run() {
        try {
            main.invoke(null, (Object) arguments);
        } catch (Throwable thrown) {
            boolean isWrapped = thrown instanceof InvocationTargetException;
            uncaughtException(Thread.currentThread(), isWrapped ? thrown.getCause() : thrown);
            synchronized (this) {
                status = hasEnded ? status : 1;
            }
        }
        allocatedByMain = THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        if (!hasEnded) {
            // After these, the classes that all cases share may be half initialised.
            isDoubtful |= thrown instanceof VirtualMachineError || thrown instanceof LinkageError;
            System.err.print("Exception in thread \"" + thread.getName() + "\" ");
            thrown.printStackTrace();
        }
    }

    /** Closes the streams unflushed, so that nothing gets out of a finally block after an exit. */
    private synchronized void end(int status) {
        if (hasEnded) {
            return;
        }
        this.status = status;
        // How much of such bytes a cold start loses depends on the version of Java.
        isDoubtful |= buffer.holdsBytes();
        try {
            stdout.close();
            stderr.close();
            stdin.close();
        } catch (IOException failure) {
            isDoubtful = true;
        }
        hasEnded = true;
    }

    private static final class Buffer extends BufferedOutputStream {
        Buffer(FileOutputStream file) {
            super(file, 8192);
        }

        boolean holdsBytes() {
            return count > 0;
        }
    }

    @SuppressWarnings("serial")
    private static final class Exit extends Error {
        Exit() {
            super(null, null, false, false);
        }
    }
}
