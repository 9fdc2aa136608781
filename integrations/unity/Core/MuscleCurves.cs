using System.Text.RegularExpressions;

namespace Kinesic
{
    public static class MuscleCurves
    {
        static readonly Regex Finger = new Regex("^(Left|Right) (Thumb|Index|Middle|Ring|Little) ");

        /// <summary>Returns the name that a clip gives one of HumanTrait's muscles. Only fingers' differ.</summary>
        public static string PropertyOf(string muscle) => Finger.Replace(muscle, "$1Hand.$2.");
    }
}
