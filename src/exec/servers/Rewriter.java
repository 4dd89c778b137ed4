package puzzlefuzz;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/**
 * Points a class's uses of System.exit and FileDescriptor.in, out and err at {@link Case}, and
 * refuses a class that could change the JVM for later cases. Only the constant pool changes.
 */
final class Rewriter {
    private static final int TEXT = 1, LONG = 5, DOUBLE = 6, CLASS = 7, FIELD = 9, INTERFACE_METHOD = 11;
    /** The size of a constant after its tag, by tag. */
    private static final int[] SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private static final Pattern REDIRECTED =
            Pattern.compile("java/lang/System\\.exit|java/io/FileDescriptor\\.(in|out|err)");
    private static final Pattern PLATFORM = Pattern.compile("(javax?|jdk|sun|com/sun)/.*");
    private static final Pattern HARMLESS = Pattern.compile(
            "java/(io|lang|lang/runtime|math|nio|nio/(channels|charset|file)|text|time|time/\\w+|util"
                    + "|util/(concurrent|concurrent/\\w+|function|random|regex|stream))/[^/]+"
                    + "|java/lang/invoke/(LambdaMetafactory|StringConcatFactory|ConstantBootstraps)\\..*"
                    + "|java/lang/reflect/Array\\..*|java/awt/Point\\..*");
    private static final Pattern HARMFUL = Pattern.compile(
            "java/lang/(Runtime\\.(?!getRuntime|gc|\\w+Memory|availableProcessors)|Process|ClassLoader|ThreadGroup"
                    + "|System\\.(setProp|clearProp|getProperties|setSecurity|load|console|inherited|getLogger)"
                    + "|Class\\.(forName|newInstance|getResource)).*"
                    + "|java/util/(ServiceLoader|ResourceBundle|(Locale|TimeZone)\\.setDefault).*"
                    + "|.*\\.(deleteOnExit|getStackTrace|getAllStackTraces)");

    private final ByteBuffer file;
    /** Where each constant's contents start, or 0 for the unused number after a long one. */
    private final int[] offsets;

    private Rewriter(byte[] code) {
        file = ByteBuffer.wrap(code);
        offsets = new int[file.getChar(8)];
    }

    static byte[] rewrite(byte[] code) throws IOException {
        return new Rewriter(code).rewritten();
    }

    private byte[] rewritten() throws IOException {
        int count = offsets.length, end = 10;
        for (int number = 1; number < count; number++) {
            int tag = file.get(end++);
            offsets[number] = end;
            end += SIZES[tag] + (tag == TEXT ? file.getChar(end) : 0);
            number += tag == LONG || tag == DOUBLE ? 1 : 0;
        }
        // A subclass would reach its parent's methods under its own name.
        int parent = file.getChar(end + 4);
        check(text(offsets[parent]) + ".<init>");
        for (int offset : offsets) {
            if (offset > 0 && file.get(offset - 1) >= FIELD && file.get(offset - 1) <= INTERFACE_METHOD) {
                String member = text(offsets[file.getChar(offset)]) + "." + text(offsets[file.getChar(offset + 2)]);
                check(member);
                if (REDIRECTED.matcher(member).matches()) {
                    file.putChar(offset, (char) (count + 1));
                }
            }
        }
        file.putChar(8, (char) (count + 2));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream rewritten = new DataOutputStream(bytes);
        rewritten.write(file.array(), 0, end);
        rewritten.write(TEXT);
        rewritten.writeUTF("puzzlefuzz/Case");
        rewritten.write(CLASS);
        rewritten.writeChar(count);
        rewritten.write(file.array(), end, file.capacity() - end);
        return bytes.toByteArray();
    }

    private static void check(String member) {
        boolean isUnknown = PLATFORM.matcher(member).matches() && !HARMLESS.matcher(member).matches();
        if (isUnknown || HARMFUL.matcher(member).matches()) {
            throw new UnsupportedOperationException(member + " needs a JVM of its own");
        }
    }

    /** The text constant whose number stands at this offset. */
    private String text(int offset) {
        int start = offsets[file.getChar(offset)];
        return new String(file.array(), start + 2, file.getChar(start), StandardCharsets.UTF_8);
    }
}
