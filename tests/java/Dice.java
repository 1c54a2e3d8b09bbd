import java.util.List;
import java.util.Random;

/** Seeded choices. {@link Random}'s sequence is fixed by its specification. */
final class Dice extends Random {
  Dice(long seed) {
    // Neighbouring seeds would otherwise start alike.
    super(seed * 0x9e3779b97f4a7c15L);
  }

  boolean oneIn(int chances) {
    return nextInt(chances) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(nextInt(choices.size()));
  }

  @SafeVarargs
  final <T> T among(T... choices) {
    return choices[nextInt(choices.length)];
  }
}
