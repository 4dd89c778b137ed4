import java.io.*;
import java.util.*;
import java.util.function.IntConsumer;

public class Program {
    static int answer, runs;
    static List<byte[]> kept = new ArrayList<>();

    static int descend(int depth) {
        return depth == 0 ? 0 : descend(depth - 1) + runs;
    }

    static void hoard() {
        while (true) kept.add(new byte[1 << 20]);
    }

    static void inThread(Runnable work) {
        new Thread(null, work, "solver", 1 << 26).start();
    }

    public static void main(String[] arguments) throws Exception {
        String behaviour = System.getenv("BEHAVIOUR");
        InputStream in = behaviour.equals("uses-file-descriptors") ? new FileInputStream(FileDescriptor.in) : System.in;
        answer = in.read() == '1' ? 113 : 284;
        switch (behaviour) {
            case "wrong": answer = 7; break;
            case "keeps-state": answer += runs++ + (new File("left").createNewFile() ? 0 : 1); break;
            case "crashes": throw new IllegalStateException("last words");
            case "recurses": answer += descend(300000); break;
            case "uses-50-mib": kept.add(new byte[50 << 20]); Arrays.fill(kept.get(0), (byte) 1); break;
            case "loops": while (true) {}
            case "hoards": hoard(); break;
            case "floods": while (true) System.out.write(new byte[999]);
            case "churns-garbage":
                for (int round = 0; round < 4000; round++) kept = Arrays.asList(new byte[100000]);
                break;
            case "crashes-in-a-thread": inThread(() -> { throw new IllegalStateException("last words"); }); return;
            case "hoards-in-a-thread": inThread(() -> { try { hoard(); } finally { kept = null; } }); return;
            case "prints-from-a-big-thread": inThread(() -> System.out.println(answer + descend(200000))); return;
            case "skips-flushing": new PrintWriter(System.out).println(answer); return;
            case "leaves-a-byte-unflushed": System.out.write('1'); return;
            case "closes-its-streams":
            case "uses-file-descriptors":
                in.close();
                try (PrintWriter out = new PrintWriter(in == System.in ? System.out : new FileOutputStream(FileDescriptor.out))) {
                    out.println(answer);
                }
                return;
        }
        System.out.println(answer);
        IntConsumer exit = System::exit;
        switch (behaviour) {
            case "exits-with-3": System.exit(3); break;
            case "exits-from-a-thread": inThread(() -> exit.accept(0)); Thread.sleep(1000000); break;
            case "exits-early":
                try {
                    System.exit(0);
                } catch (Throwable caught) {
                    System.out.println("caught");
                } finally {
                    System.out.println("finally");
                }
        }
    }
}
