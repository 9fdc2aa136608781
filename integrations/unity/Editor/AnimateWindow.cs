using System;
using System.IO;
using System.Threading;
using UnityEditor;
using UnityEngine;

namespace Kinesic.Editor
{
    /// <summary>Requests a clip, shows its score and findings, and saves it for the selected character.</summary>
    internal sealed class AnimateWindow : EditorWindow
    {
        const string AddressKey = "Kinesic.Address";

        [SerializeField] string text = "wave twice, then bow";
        [NonSerialized] string address, token = "", failure;
        [NonSerialized] ScoredClip clip;
        [NonSerialized] CancellationTokenSource request;
        Vector2 scroll;

        [MenuItem("Window/Animation/Kinesic")]
        static void Open() => GetWindow<AnimateWindow>("Kinesic");

        void OnEnable() => address = EditorPrefs.GetString(AddressKey, Server.DefaultAddress);

        void OnDisable() => request?.Cancel();

        void OnSelectionChange() => Repaint();

        void OnGUI()
        {
            address = EditorGUILayout.TextField("Server", address);
            token = EditorGUILayout.PasswordField("Token, if it has one", token);
            text = EditorGUILayout.TextArea(text, EditorStyles.textArea, GUILayout.MinHeight(48));
            // Acting later keeps the controls the same from one pass over them to the next.
            if (GUILayout.Button(request == null ? "Request clip" : "Cancel")) EditorApplication.delayCall += RequestOrCancel;
            if (failure != null) EditorGUILayout.HelpBox(failure, MessageType.Error);
            if (clip == null) return;

            scroll = EditorGUILayout.BeginScrollView(scroll);
            EditorGUILayout.LabelField(clip.Plausible ? "Plausible" : "Not plausible", EditorStyles.boldLabel);
            foreach (var finding in clip.Findings)
                EditorGUILayout.HelpBox(finding.Message, finding.IsError ? MessageType.Error : MessageType.Warning);
            EditorGUILayout.LabelField(clip.Report, EditorStyles.wordWrappedLabel);
            EditorGUILayout.EndScrollView();

            var selected = Selection.activeGameObject;
            var character = selected == null ? null : selected.GetComponentInParent<Animator>(true);
            if (character == null) EditorGUILayout.HelpBox("Select a humanoid character to save this clip for.", MessageType.Info);
            else if (GUILayout.Button($"Save .anim for {character.name}")) EditorApplication.delayCall += () => Save(character);
        }

        async void RequestOrCancel()
        {
            if (request != null)
            {
                request.Cancel();
                return;
            }
            EditorPrefs.SetString(AddressKey, address);
            request = new CancellationTokenSource();
            failure = null;
            Repaint();
            try { clip = await new Server(address, token).RequestClip(text, request.Token); }
            catch (KinesicException error) { failure = error.Message; }
            catch (OperationCanceledException) { }
            finally { request = null; }
            if (this != null) Repaint();
        }

        void Save(Animator character)
        {
            var path = EditorUtility.SaveFilePanelInProject("Save the clip", "Gesture", "anim", "Choose where to save the clip.");
            if (string.IsNullOrEmpty(path)) return;
            try
            {
                var baked = ClipBaker.Bake(clip.Frames, character);
                baked.name = Path.GetFileNameWithoutExtension(path);
                // Writing into a clip that exists keeps the controllers that use it working.
                var existing = AssetDatabase.LoadAssetAtPath<AnimationClip>(path);
                if (existing == null) AssetDatabase.CreateAsset(baked, path);
                else EditorUtility.CopySerialized(baked, existing);
                AssetDatabase.SaveAssets();
                EditorGUIUtility.PingObject(existing == null ? baked : existing);
                failure = null;
            }
            catch (KinesicException error)
            {
                failure = error.Message;
            }
            Repaint();
        }
    }
}
