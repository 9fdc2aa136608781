using System;
using System.Collections.Generic;

namespace Kinesic
{
    /// <summary>Events that have arrived, and wait for their time.</summary>
    internal sealed class Agenda
    {
        public sealed class Entry
        {
            public double Time;
            public RemoteActor Actor;
            public NpcEvent Event;
        }

        readonly List<Entry> entries = new List<Entry>();

        public void Add(double time, RemoteActor actor, NpcEvent due)
        {
            // In a handing over, the giver lets go first.
            var before = entries.FindLastIndex(each => each.Time < time || (each.Time == time && !(due is Release && each.Actor != actor)));
            entries.Insert(before + 1, new Entry { Time = time, Actor = actor, Event = due });
        }

        public void Drop(RemoteActor actor, Predicate<Entry> which) => entries.RemoveAll(each => each.Actor == actor && which(each));

        /// <summary>Takes out the first that is due, if any is.</summary>
        public Entry Next(double now)
        {
            if (entries.Count == 0 || entries[0].Time > now) return null;
            var first = entries[0];
            entries.RemoveAt(0);
            return first;
        }
    }
}
