import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.StringTokenizer;

/** A right solution to tag-chess, by the textbook method. */
public class Solution {
    static final int[] ROW_STEP = {-1, -1, 0, 1, 1, 1, 0, -1};
    static final int[] COLUMN_STEP = {0, -1, -1, -1, 0, 1, 1, 1};

    /** The next cell, or -1 off the board. */
    static int step(int cell, int direction) {
        int row = cell / 4 + ROW_STEP[direction], column = cell % 4 + COLUMN_STEP[direction];
        return row < 0 || row > 3 || column < 0 || column > 3 ? -1 : row * 4 + column;
    }

    static void swap(int[] cells, int from, int to) {
        int moved = cells[from];
        cells[from] = cells[to];
        cells[to] = moved;
    }

    static int bestScore(int[] ids, int[] directions, int tagger) {
        int caught = ids[tagger], heading = directions[tagger], best = 0;
        ids[tagger] = 0;
        for (int id = 1; id <= 16; id++) {
            int from = 0;
            while (from < 16 && ids[from] != id) from++;
            if (from == 16) continue;
            int to;
            while ((to = step(from, directions[from])) < 0 || to == tagger) {
                directions[from] = (directions[from] + 1) % 8;
            }
            swap(ids, from, to);
            swap(directions, from, to);
        }
        for (int cell = step(tagger, heading); cell >= 0; cell = step(cell, heading)) {
            if (ids[cell] != 0) best = Math.max(best, bestScore(ids.clone(), directions.clone(), cell));
        }
        return caught + best;
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        int[] ids = new int[16], directions = new int[16];
        for (int row = 0; row < 4; row++) {
            StringTokenizer words = new StringTokenizer(in.readLine());
            for (int cell = row * 4; cell < row * 4 + 4; cell++) {
                ids[cell] = Integer.parseInt(words.nextToken());
                directions[cell] = Integer.parseInt(words.nextToken()) - 1;
            }
        }
        System.out.println(bestScore(ids, directions, 0));
    }
}
