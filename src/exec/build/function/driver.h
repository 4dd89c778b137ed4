// What a solution that is a function finds declared, and the reader and writer of its JSON. The case is known to be
// well formed. This comes before the solution, out of the reach of its macros.
#include <unistd.h>
using namespace std;

#ifndef PUZZLEFUZZ_OWN_ListNode
struct ListNode {
    int val;
    ListNode *next;
    ListNode(int val = 0, ListNode *next = nullptr) : val(val), next(next) {}
};
#endif
#ifndef PUZZLEFUZZ_OWN_TreeNode
struct TreeNode {
    int val;
    TreeNode *left, *right;
    TreeNode(int val = 0, TreeNode *left = nullptr, TreeNode *right = nullptr) : val(val), left(left), right(right) {}
};
#endif

namespace puzzlefuzz {
class Driver {
    // More nodes than any result has, so that a cycle ends in an error and not at the memory limit.
    static const size_t MOST_NODES = 3000000;
    char *at;
    FILE *answer;
    // The places in the input of the current call's name, and of the nodes of its trees.
    char *call = nullptr;
    vector<void *> tree_nodes;
    // Whether the case names nodes by their values, as the result then does.
    bool names_nodes = false;

    [[noreturn]] void fail(const char *why) {
        fprintf(stderr, "%s\n", why);
        exit(1);
    }

    char peek() {
        while (*at == ',' || *at == ' ' || *at == '\n' || *at == '\r') at++;
        if (!*at) fail("the case has too few values");
        return *at;
    }

    bool take(char mark) { return peek() == mark && ++at; }
    void put(char mark) { putc(mark, answer); }

    void put_text(const char *text, size_t length) {
        put('"');
        for (size_t index = 0; index < length; index++) {
            unsigned char letter = text[index];
            if (letter == '"' || letter == '\\') put('\\');
            if (letter < ' ') fprintf(answer, "\\u%04x", letter);
            else put(letter);
        }
        put('"');
    }

public:
    // What the solution prints goes to standard error.
    Driver() {
        size_t length = 0, room = 1 << 12;
        at = (char *)malloc(room + 1);
        while ((length += fread(at + length, 1, room - length, stdin)) == room) at = (char *)realloc(at, (room *= 2) + 1);
        at[length] = 0;
        answer = fdopen(dup(1), "wb");
        dup2(2, 1);
    }

    void finish() { fclose(answer); }

    void read(bool &value) {
        value = peek() == 't';
        at += value ? 4 : 5;
    }

    void read(string &text) {
        take('"');
        for (; *at != '"'; at++) {
            if (*at != '\\') text += *at;
            else if (*++at != 'u') text += *at;
            else {
                char digits[] = {at[1], at[2], at[3], at[4], 0};
                text += (char)strtol(digits, nullptr, 16);
                at += 4;
            }
        }
        at++;
    }

    void read(char &letter) {
        string text;
        read(text);
        letter = text[0];
    }

    template <class Number> auto read(Number &number) -> decltype(void(number * number)) {
        if (is_floating_point<Number>::value) number = (peek(), strtod(at, &at));
        else if (peek() == '-') number = strtoll(at, &at, 10);
        else number = strtoull(at, &at, 10);
    }

    template <class Item> void read(vector<Item> &items) {
        for (take('['); !take(']');) {
            Item item;
            read(item);
            items.push_back(std::move(item));
        }
        // With no spare room, sanitizers see an index that is just past the end.
        items.shrink_to_fit();
    }

    template <class Node> auto read(Node *&head) -> decltype(void(head->next)) {
        Node **end = &head;
        for (take('['); !take(']'); end = &(*end)->next) *end = new Node(strtoll(at, &at, 10));
        *end = nullptr;
    }

    template <class Node> auto read(Node *&root) -> decltype(void(root->left)) {
        root = nullptr;
        if (!take('[')) {
            long long value = strtoll(at, &at, 10);
            names_nodes = true;
            for (void *node : tree_nodes)
                if (!root && ((Node *)node)->val == value) root = (Node *)node;
            if (!root) root = new Node(value);
            return;
        }
        for (size_t first = tree_nodes.size(), index = 0; !take(']'); index++) {
            if (*at == 'n') {
                at += 4;
                continue;
            }
            Node *node = new Node(strtoll(at, &at, 10));
            node->left = node->right = nullptr;
            tree_nodes.push_back(node);
            Node *parent = (Node *)tree_nodes[first + (index ? (index - 1) / 2 : 0)];
            (index == 0 ? root : index % 2 ? parent->left : parent->right) = node;
        }
    }

    void write(nullptr_t) { fputs("null", answer); }
    void write(bool value) { fputs(value ? "true" : "false", answer); }
    void write(char letter) { put_text(&letter, 1); }
    void write(const string &text) { put_text(text.data(), text.size()); }

    template <class Number> auto write(Number number) -> decltype(void(number * number)) {
        if (is_floating_point<Number>::value || number > 1e19 || number < -9.3e18) fprintf(answer, "%.15g", (double)number);
        else if (number < 0) fprintf(answer, "%lld", (long long)number);
        else fprintf(answer, "%llu", (unsigned long long)number);
    }

    template <class Item> void write(const vector<Item> &items) {
        put('[');
        for (size_t index = 0; index < items.size(); index++) {
            if (index) put(',');
            write((const Item &)items[index]);
        }
        put(']');
    }

    template <class Node> auto write(Node *node) -> decltype(void(node->next)) {
        put('[');
        for (size_t count = 0; node; node = node->next) {
            if (count++) put(',');
            if (count > MOST_NODES) fail("the result has a cycle");
            write(node->val);
        }
        put(']');
    }

    template <class Node> auto write(Node *root) -> decltype(void(root->left)) {
        if (names_nodes) return root ? write(root->val) : write(nullptr);
        vector<void *> nodes(1, root);
        for (size_t index = 0; index < nodes.size(); index++) {
            if (index > MOST_NODES) fail("the result has a cycle");
            if (Node *node = (Node *)nodes[index]) nodes.push_back(node->left), nodes.push_back(node->right);
        }
        while (!nodes.empty() && !nodes.back()) nodes.pop_back();
        put('[');
        for (size_t index = 0; index < nodes.size(); index++) {
            if (index) put(',');
            nodes[index] ? write(((Node *)nodes[index])->val) : write(nullptr);
        }
        put(']');
    }

    template <class Value> void line(const Value &value) {
        write(value);
        put('\n');
    }

    // Moves to the constructor's arguments, on the line after the names of the calls.
    void begin_calls() {
        call = strchr(at, '"');
        at = strchr(at, '\n');
        take('['), take('[');
        fputs("[null", answer);
    }

    bool next_call() {
        take(']');
        if (!take('[')) return fputs("]\n", answer), false;
        call = strchr(strchr(call + 1, '"') + 1, '"');
        put(',');
        return true;
    }

    bool calls(const char *name) { return !strncmp(call + 1, name, strlen(name)) && call[1 + strlen(name)] == '"'; }
    void refuse_call() { fail("the class lacks a public method that the case calls"); }
};
}
