/** What an instrumented Java program calls. It is appended to the source; trace.rs describes the file. */
final class PuzzlefuzzProbe {
    private static final String FILE = ".puzzlefuzz-trace";
    private static final int SITES = 0 /* set by java.rs */, PAIRS = 4, TEXT_BYTES = 64, DEPTH = 256;
    private static final byte NUMBERS = 0, REALS = 1, TEXTS = 2, NOTHING = 3;

    private static final int[] COUNTS = new int[SITES];
    private static final Site[] COMPARISONS = new Site[SITES];
    /** Left operands that wait for their right ones, which may hold comparisons of their own. */
    private static final byte[] KINDS = new byte[DEPTH];
    private static final long[] VALUES = new long[DEPTH];
    private static final String[] WORDS = new String[DEPTH];
    private static final long STEP_LIMIT;
    private static final boolean IS_FULL;
    private static int top;
    private static long steps;
    private static boolean isSaved;

    static {
        byte[] request = new byte[9];
        try (java.io.FileInputStream file = new java.io.FileInputStream(FILE)) {
            file.read(request);
        } catch (java.io.IOException failure) {
            throw new java.io.UncheckedIOException(failure);
        }
        STEP_LIMIT = java.nio.ByteBuffer.wrap(request).order(java.nio.ByteOrder.LITTLE_ENDIAN).getLong();
        IS_FULL = request[8] != 0;
    }

    /** The first few distinct pairs of operands at one comparison, and then its closest unequal pair. */
    private static final class Site {
        final byte[] kinds = new byte[PAIRS + 1];
        final long[] lefts = new long[PAIRS + 1], rights = new long[PAIRS + 1];
        final String[] words = new String[2 * PAIRS];
        double leastGap = Double.POSITIVE_INFINITY;
        int pairs, orders;
    }

    static void block(int site) {
        COUNTS[site]++;
        if (++steps > STEP_LIMIT) {
            exit(0);
        }
    }

    // Each of these returns its operand with its type unchanged, so that the comparison means what it did.
    static int left(int value) { push(NUMBERS, value, null); return value; }
    static long left(long value) { push(NUMBERS, value, null); return value; }
    static float left(float value) { push(REALS, Double.doubleToRawLongBits(value), null); return value; }
    static double left(double value) { push(REALS, Double.doubleToRawLongBits(value), null); return value; }
    static boolean left(boolean value) { push(NOTHING, 0, null); return value; }
    static <T> T left(T value) { pushObject(value); return value; }

    static int right(int site, int value) { left(value); compare(site); return value; }
    static long right(int site, long value) { left(value); compare(site); return value; }
    static float right(int site, float value) { left(value); compare(site); return value; }
    static double right(int site, double value) { left(value); compare(site); return value; }
    static boolean right(int site, boolean value) { left(value); compare(site); return value; }
    static <T> T right(int site, T value) { pushObject(value); compare(site); return value; }

    private static void push(byte kind, long value, String word) {
        if (IS_FULL) {
            int at = top++ & (DEPTH - 1);
            KINDS[at] = kind;
            VALUES[at] = value;
            WORDS[at] = word;
        }
    }

    private static void pushObject(Object value) {
        if (value instanceof java.lang.Integer || value instanceof java.lang.Long) {
            push(NUMBERS, ((java.lang.Number) value).longValue(), null);
        } else if (value instanceof java.lang.Character) {
            push(NUMBERS, (java.lang.Character) value, null);
        } else {
            push(value instanceof String ? TEXTS : NOTHING, 0, value instanceof String ? (String) value : null);
        }
    }

    private static double real(int at) {
        return KINDS[at] == REALS ? Double.longBitsToDouble(VALUES[at]) : VALUES[at];
    }

    /** Records the two operands on top of the stack. */
    private static void compare(int number) {
        if (!IS_FULL) {
            return;
        }
        int second = --top & (DEPTH - 1), first = --top & (DEPTH - 1);
        byte kind = (byte) java.lang.Math.max(KINDS[first], KINDS[second]);
        if (kind == NOTHING || (kind == TEXTS && KINDS[first] != KINDS[second])) {
            return;
        }
        Site site = COMPARISONS[number] != null ? COMPARISONS[number] : (COMPARISONS[number] = new Site());
        long left = VALUES[first], right = VALUES[second];
        int order = Long.compare(left, right);
        if (kind == REALS) {
            left = Double.doubleToRawLongBits(real(first));
            right = Double.doubleToRawLongBits(real(second));
            order = Double.compare(real(first), real(second));
        } else if (kind == TEXTS) {
            left = WORDS[first].hashCode();
            right = WORDS[second].hashCode();
            order = WORDS[first].compareTo(WORDS[second]);
        }
        site.orders |= order < 0 ? 1 : order == 0 ? 2 : 4;
        double gap = java.lang.Math.abs(real(first) - real(second));
        if (kind != TEXTS && order != 0 && gap < site.leastGap) {
            site.leastGap = gap;
            keep(site, PAIRS, kind, left, right);
        }
        for (int pair = 0; pair < site.pairs; pair++) {
            if (site.pairs == PAIRS || (site.lefts[pair] == left && site.rights[pair] == right)) {
                return;
            }
        }
        site.words[2 * site.pairs] = WORDS[first];
        site.words[2 * site.pairs + 1] = WORDS[second];
        keep(site, site.pairs++, kind, left, right);
    }

    private static void keep(Site site, int pair, byte kind, long left, long right) {
        site.kinds[pair] = kind;
        site.lefts[pair] = left;
        site.rights[pair] = right;
    }

    static void exit(int status) {
        save();
        System.exit(status);
    }

    /** Main often only starts a thread with a larger stack. */
    static void mainEnded() {
        Thread[] threads = new Thread[64];
        for (int index = Thread.enumerate(threads); index-- > 0; ) {
            try {
                if (threads[index] != Thread.currentThread() && !threads[index].isDaemon()) {
                    threads[index].join();
                }
            } catch (InterruptedException interrupted) {
                return;
            }
        }
        save();
    }

    private static byte[] start(String word) {
        byte[] bytes = word.getBytes(java.nio.charset.StandardCharsets.UTF_8);
        return java.util.Arrays.copyOf(bytes, java.lang.Math.min(bytes.length, TEXT_BYTES));
    }

    private static synchronized void save() {
        if (isSaved) {
            return;
        }
        isSaved = true;
        java.nio.ByteBuffer out = java.nio.ByteBuffer.allocate(32 + SITES * (8 + (PAIRS + 1) * (8 + 2 * TEXT_BYTES)));
        out.order(java.nio.ByteOrder.LITTLE_ENDIAN).putLong(steps).putLong(0).putLong(steps > STEP_LIMIT ? 1 : 0).putLong(0);
        for (int site = 0; IS_FULL && site < SITES; site++) {
            if (COUNTS[site] != 0) {
                out.putInt(site).putInt(COUNTS[site]).putLong(24, out.getLong(24) + 1);
            }
        }
        for (int number = 0; number < SITES; number++) {
            Site site = COMPARISONS[number];
            for (int pair = 0; site != null && pair <= PAIRS; pair++) {
                if (pair < PAIRS ? pair >= site.pairs : site.leastGap == Double.POSITIVE_INFINITY) {
                    continue;
                }
                out.putInt(number).put(site.kinds[pair]).put((byte) site.orders);
                if (site.kinds[pair] == TEXTS) {
                    byte[] left = start(site.words[2 * pair]), right = start(site.words[2 * pair + 1]);
                    out.put((byte) left.length).put((byte) right.length).put(left).put(right);
                } else {
                    out.putShort((short) 0).putLong(site.lefts[pair]).putLong(site.rights[pair]);
                }
            }
        }
        try (java.io.FileOutputStream file = new java.io.FileOutputStream(FILE)) {
            file.write(out.array(), 0, out.position());
        } catch (java.io.IOException failure) {
            throw new java.io.UncheckedIOException(failure);
        }
    }
}
