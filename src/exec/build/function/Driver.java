// Follows a solution that is a function or a class. The classes after the first are added where it needs them.
// Names are in full wherever the solution may have a class of the same name.

class PuzzlefuzzDriver {
    /** More nodes than any result has, so that a cycle ends in an error and not at the memory limit. */
    private static final int MOST_NODES = 3_000_000;

    private final String input;
    private int at;
    private final StringBuilder output = new StringBuilder();
    private final java.util.List<Object> treeNodes = new java.util.ArrayList<>();
    /** Whether the case names nodes by their values, as the result then does. */
    private boolean namesNodes;

    private PuzzlefuzzDriver(String input) {
        this.input = input;
    }

    public static void main(String[] unused) throws Throwable {
        java.io.PrintStream answer = System.out;
        System.setOut(System.err);
        java.io.ByteArrayOutputStream bytes = new java.io.ByteArrayOutputStream();
        byte[] block = new byte[1 << 13];
        for (int length; (length = System.in.read(block)) > 0; ) bytes.write(block, 0, length);
        PuzzlefuzzDriver driver = new PuzzlefuzzDriver(bytes.toString("UTF-8"));
        try {
            driver.run(Object.class, null, -1);
        } catch (java.lang.reflect.InvocationTargetException wrapped) {
            StackTraceElement[] frames = wrapped.getCause().getStackTrace();
            int own = 0;
            while (own < frames.length && !frames[own].getClassName().contains(".reflect.")) own++;
            wrapped.getCause().setStackTrace(java.util.Arrays.copyOf(frames, own));
            throw wrapped.getCause();
        }
        answer.write(driver.output.toString().getBytes("UTF-8"));
        answer.flush();
    }

    /** With no name, the case is a list of calls. `argument` is the one that holds a result, or -1. */
    private void run(Class<?> owner, String name, int argument) throws Exception {
        java.util.List<Object> values = new java.util.ArrayList<>();
        while (peek() != 0) values.add(parse());
        if (name == null) {
            runCalls(owner, list(values.get(0)), list(values.get(1)));
            return;
        }
        java.lang.reflect.Method method = find(owner.getDeclaredMethods(), name, values.size());
        Object[] arguments = convertAll(values, method);
        Object result = method.invoke(find(owner.getDeclaredConstructors(), null, 0).newInstance(), arguments);
        if (method.getReturnType() != void.class) write(result, method.getGenericReturnType()).append('\n');
        if (argument >= 0) write(arguments[argument], method.getGenericParameterTypes()[argument]).append('\n');
    }

    private void runCalls(Class<?> owner, java.util.List<?> names, java.util.List<?> values) throws Exception {
        java.lang.reflect.Constructor<?> made = find(owner.getDeclaredConstructors(), null, list(values.get(0)).size());
        Object instance = made.newInstance(convertAll(list(values.get(0)), made));
        java.lang.reflect.Method[] methods = owner.getDeclaredMethods();
        output.append("[null");
        for (int call = 1; call < names.size(); call++) {
            java.lang.reflect.Method method = find(methods, names.get(call), list(values.get(call)).size());
            output.append(',');
            write(method.invoke(instance, convertAll(list(values.get(call)), method)), method.getGenericReturnType());
        }
        output.append("]\n");
    }

    private static <T extends java.lang.reflect.Executable> T find(T[] candidates, Object name, int count) {
        T found = null;
        for (T candidate : candidates) {
            boolean fits = (name == null || candidate.getName().equals(name)) && candidate.getParameterCount() == count;
            if (fits && (found == null || java.lang.reflect.Modifier.isPublic(candidate.getModifiers()))) found = candidate;
        }
        if (found == null) throw new NoSuchMethodError((name == null ? "a constructor" : name) + " with " + count + " parameters");
        found.setAccessible(true);
        return found;
    }

    private static java.util.List<?> list(Object value) {
        return (java.util.List<?>) value;
    }

    private char peek() {
        while (at < input.length() && (input.charAt(at) <= ' ' || input.charAt(at) == ',')) at++;
        return at < input.length() ? input.charAt(at) : 0;
    }

    /** A list, null, or the text of a string, a number or a boolean. The case is known to be well formed. */
    private Object parse() {
        char first = peek();
        int start = at++;
        if (first == '[') {
            java.util.List<Object> items = new java.util.ArrayList<>();
            while (peek() != ']') items.add(parse());
            at++;
            return items;
        }
        if (first != '"') {
            while (at < input.length() && ",]\n".indexOf(input.charAt(at)) < 0) at++;
            return first == 'n' ? null : input.substring(start, at);
        }
        StringBuilder text = new StringBuilder();
        for (char letter; (letter = input.charAt(at++)) != '"'; text.append(letter)) {
            if (letter == '\\' && (letter = input.charAt(at++)) == 'u') {
                letter = (char) Integer.parseInt(input.substring(at, at += 4), 16);
            }
        }
        return text.toString();
    }

    private Object[] convertAll(java.util.List<?> values, java.lang.reflect.Executable callee) throws Exception {
        java.lang.reflect.Type[] types = callee.getGenericParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int index = 0; index < types.length; index++) arguments[index] = convert(values.get(index), types[index]);
        return arguments;
    }

    private Object convert(Object value, java.lang.reflect.Type type) throws Exception {
        if (value == null || type == String.class) return value;
        if (type == int.class || type == Integer.class) return (int) Long.parseLong((String) value);
        if (type == long.class || type == Long.class) return Long.valueOf((String) value);
        if (type == short.class) return Short.valueOf((String) value);
        if (type == double.class || type == Double.class) return Double.valueOf((String) value);
        if (type == float.class || type == Float.class) return Float.valueOf((String) value);
        if (type == boolean.class || type == Boolean.class) return Boolean.valueOf((String) value);
        if (type == char.class || type == Character.class) return ((String) value).charAt(0);
        if (type instanceof java.lang.reflect.ParameterizedType) {
            boolean isLinked = ((java.lang.reflect.ParameterizedType) type).getRawType() == java.util.LinkedList.class;
            java.util.List<Object> items = isLinked ? new java.util.LinkedList<>() : new java.util.ArrayList<>();
            for (Object item : list(value)) items.add(convert(item, itemType(type)));
            return items;
        }
        Class<?> kind = (Class<?>) type;
        if (kind.isArray()) {
            Object array = java.lang.reflect.Array.newInstance(kind.getComponentType(), list(value).size());
            int index = 0;
            for (Object item : list(value)) java.lang.reflect.Array.set(array, index++, convert(item, itemType(kind)));
            return array;
        }
        java.lang.reflect.Constructor<?> made = find(kind.getDeclaredConstructors(), null, 1);
        if (kind.getName().endsWith("TreeNode")) return convertTree(value, made);
        Object head = null;
        java.lang.reflect.Field next = field(kind, "next");
        for (int index = list(value).size(); index-- > 0; ) {
            Object node = made.newInstance(convert(list(value).get(index), int.class));
            next.set(node, head);
            head = node;
        }
        return head;
    }

    private Object convertTree(Object value, java.lang.reflect.Constructor<?> made) throws Exception {
        Class<?> kind = made.getDeclaringClass();
        if (value instanceof String) {
            namesNodes = true;
            for (Object node : treeNodes) if (field(kind, "val").get(node).toString().equals(value)) return node;
            return made.newInstance(convert(value, int.class));
        }
        java.lang.reflect.Field[] sides = {field(kind, "right"), field(kind, "left")};
        int first = treeNodes.size();
        for (int index = 0; index < list(value).size(); index++) {
            if (list(value).get(index) == null) continue;
            Object node = made.newInstance(convert(list(value).get(index), int.class));
            treeNodes.add(node);
            if (index > 0) sides[index % 2].set(treeNodes.get(first + (index - 1) / 2), node);
        }
        return first < treeNodes.size() ? treeNodes.get(first) : null;
    }

    private static java.lang.reflect.Field field(Class<?> kind, String name) throws Exception {
        java.lang.reflect.Field field = kind.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static java.lang.reflect.Type itemType(java.lang.reflect.Type type) {
        if (type instanceof java.lang.reflect.ParameterizedType) {
            return ((java.lang.reflect.ParameterizedType) type).getActualTypeArguments()[0];
        }
        return type instanceof Class && ((Class<?>) type).isArray() ? ((Class<?>) type).getComponentType() : Object.class;
    }

    private StringBuilder write(Object value, java.lang.reflect.Type type) throws Exception {
        if (value == null) return output.append(type.getTypeName().endsWith("Node") && !namesNodes ? "[]" : "null");
        if (value instanceof Number || value instanceof Boolean) return output.append(value);
        if (value instanceof String || value instanceof Character) {
            output.append('"');
            for (char letter : value.toString().toCharArray()) {
                if (letter == '"' || letter == '\\') output.append('\\');
                if (letter < ' ') output.append(String.format("\\u%04x", (int) letter));
                else output.append(letter);
            }
            return output.append('"');
        }
        if (namesNodes && value.getClass().getName().endsWith("TreeNode")) {
            return output.append(field(value.getClass(), "val").get(value));
        }
        String separator = "";
        output.append('[');
        for (Object item : items(value)) {
            output.append(separator);
            write(item, itemType(type));
            separator = ",";
        }
        return output.append(']');
    }

    /** Those of a list or an array, or the values of nodes, a level at a time. */
    private static Iterable<?> items(Object value) throws Exception {
        if (value instanceof Iterable) return (Iterable<?>) value;
        java.util.List<Object> items = new java.util.ArrayList<>();
        Class<?> kind = value.getClass();
        if (kind.isArray()) {
            int length = java.lang.reflect.Array.getLength(value);
            for (int index = 0; index < length; index++) items.add(java.lang.reflect.Array.get(value, index));
            return items;
        }
        java.lang.reflect.Field own = field(kind, "val");
        java.lang.reflect.Field[] links = kind.getName().endsWith("TreeNode")
                ? new java.lang.reflect.Field[] {field(kind, "left"), field(kind, "right")}
                : new java.lang.reflect.Field[] {field(kind, "next")};
        items.add(value);
        for (int index = 0; index < items.size(); index++) {
            if (index > MOST_NODES) throw new IllegalStateException("the result has a cycle");
            Object node = items.get(index);
            if (node == null) continue;
            for (java.lang.reflect.Field link : links) items.add(link.get(node));
            items.set(index, own.get(node));
        }
        while (items.get(items.size() - 1) == null) items.remove(items.size() - 1);
        return items;
    }
}

class ListNode {
    int val;
    ListNode next;

    ListNode() {}
    ListNode(int val) { this.val = val; }
    ListNode(int val, ListNode next) { this.val = val; this.next = next; }
}

class TreeNode {
    int val;
    TreeNode left, right;

    TreeNode() {}
    TreeNode(int val) { this.val = val; }
    TreeNode(int val, TreeNode left, TreeNode right) { this.val = val; this.left = left; this.right = right; }
}

class Pair<K, V> extends java.util.AbstractMap.SimpleImmutableEntry<K, V> {
    Pair(K key, V value) { super(key, value); }

    @Override
    public int hashCode() { return 13 * java.util.Objects.hashCode(getKey()) + java.util.Objects.hashCode(getValue()); }
}
